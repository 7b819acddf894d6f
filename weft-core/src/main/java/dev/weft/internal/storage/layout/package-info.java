/**
 * Where every scalar of a tree lies, as pure descriptions without memory.
 *
 * <p>A node stores a <em>container</em> in each cell of its parent. A <em>cell</em> is a struct of
 * the node's fields and its children's containers. Containers are:
 *
 * <ul>
 *   <li>dense: the cells, row-major;
 *   <li>bitmasked: the cells, then one bit for each in 64-bit words;
 *   <li>pointer: a 64-bit <em>link</em> for each cell;
 *   <li>hash: a link to a table of keys and links;
 *   <li>dynamic: a length, then links to segments that double in size.
 * </ul>
 *
 * <p>All positions are byte offsets from the tree's base, where a block of zeros lies. A link of
 * zero therefore leads to a cell that reads zero and whose own links are zero, so a read needs no
 * branch. Inactive cells are always all zeros.
 */
package dev.weft.internal.storage.layout;
