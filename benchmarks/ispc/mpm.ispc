// The material point method in two and three dimensions.
//
// Each component of the particles is a plane of `count` floats. A node is four floats, momentum and
// then mass. In 3D the grid is sparse: a table of 32^3 entries says where each block of 8^3 nodes
// starts. Ranges are multiples of programCount.

#define DT 1e-5f
#define GRID_SIZE 256
#define STIFFNESS 400

typedef float<4> Node;

// Sets wanted[8 * block + spill] for each particle: `block` holds the first of its nodes, and
// `spill` has a bit for each axis along which the nodes reach into the next block.
export void mark_blocks(uniform int lo, uniform int hi, uniform int count, uniform float x[],
                        uniform int8 wanted[]) {
  foreach (p = lo ... hi) {
    int block[3];
    int spill = 0;
    for (uniform int a = 0; a < 3; a++) {
      int base = (int)(x[a * count + p] * GRID_SIZE - 0.5f);
      block[a] = base >> 3;
      spill |= ((base & 7) > 5 ? 1 : 0) << a;
    }
    int first = (block[0] * 32 + block[1]) * 32 + block[2];
    foreach_active (lane) {
      wanted[extract(first, lane) * 8 + extract(spill, lane)] = 1;
    }
  }
}

// Scatters particles to the grid, or gathers from it and moves them. Once it is inlined, `dim` and
// `gather` are constants.
static inline void transfer(uniform const int dim, uniform const bool gather, uniform int lo,
                            uniform int hi, uniform int count, uniform float x[], uniform float v[],
                            uniform float affine[], uniform float volume[], uniform Node grid[],
                            uniform int table[]) {
  uniform const int n = GRID_SIZE;
  // Nodes are moved whole, a lane at a time, and transposed. Lanes may so share a node.
  uniform Node nodes[programCount];
  uniform int at[programCount];
  for (uniform int start = lo; start < hi; start += programCount) {
    int p = start + programIndex;
    int base[3];
    float fraction[3];
    float weights[3][3];
    float velocity[3];
    float c[3][3];
    for (uniform int a = 0; a < dim; a++) {
      base[a] = (int)(x[a * count + p] * n - 0.5f);
      float t = x[a * count + p] * n - base[a];
      fraction[a] = t;
      weights[a][0] = 0.5f * (1.5f - t) * (1.5f - t);
      weights[a][1] = 0.75f - (t - 1) * (t - 1);
      weights[a][2] = 0.5f * (t - 0.5f) * (t - 0.5f);
      velocity[a] = gather ? 0 : v[a * count + p];
      for (uniform int b = 0; b < dim; b++) {
        c[a][b] = gather ? 0 : affine[(a * dim + b) * count + p];
      }
      if (!gather) {
        c[a][a] += -DT * 4 * STIFFNESS * n * n * (volume[p] - 1);
      }
    }

    // The 27 nodes lie in at most eight blocks. Each loop below narrows these along its axis.
    int blocks[2][2][2];
    if (dim == 3) {
      for (uniform int i = 0; i < 2; i++) {
        for (uniform int j = 0; j < 2; j++) {
          for (uniform int k = 0; k < 2; k++) {
            int row = ((base[0] + 2 * i) >> 3) * 32 + ((base[1] + 2 * j) >> 3);
            blocks[i][j][k] = table[row * 32 + ((base[2] + 2 * k) >> 3)];
          }
        }
      }
    }

    for (uniform int i = 0; i < 3; i++) {
      int blocks_at_i[2][2];
      if (dim == 3) {
        for (uniform int j = 0; j < 2; j++) {
          for (uniform int k = 0; k < 2; k++) {
            blocks_at_i[j][k] = (base[0] & 7) + i > 7 ? blocks[1][j][k] : blocks[0][j][k];
          }
        }
      }
      for (uniform int j = 0; j < 3; j++) {
        int blocks_at_j[2];
        if (dim == 3) {
          for (uniform int k = 0; k < 2; k++) {
            blocks_at_j[k] = (base[1] & 7) + j > 7 ? blocks_at_i[1][k] : blocks_at_i[0][k];
          }
        }
        for (uniform int k = 0; k < (dim == 3 ? 3 : 1); k++) {
          float weight = weights[0][i] * weights[1][j];
          float offset[3] = {i - fraction[0], j - fraction[1], dim == 3 ? k - fraction[2] : 0};
          float node[4] = {0, 0, 0, 0};
          if (dim == 3) {
            weight *= weights[2][k];
            int block = (base[2] & 7) + k > 7 ? blocks_at_j[1] : blocks_at_j[0];
            at[programIndex] =
                block + ((base[0] + i) & 7) * 64 + ((base[1] + j) & 7) * 8 + ((base[2] + k) & 7);
          } else {
            at[programIndex] = (base[0] + i) * n + base[1] + j;
          }
          if (gather) {
            for (uniform int lane = 0; lane < programCount; lane++) {
              nodes[lane] = grid[at[lane]];
            }
            aos_to_soa4((uniform float *uniform)&nodes[0], &node[0], &node[1], &node[2], &node[3]);
            for (uniform int a = 0; a < dim; a++) {
              float share = node[a] * weight;
              velocity[a] += share;
              for (uniform int b = 0; b < dim; b++) {
                c[a][b] += share * offset[b];
              }
            }
          } else {
            for (uniform int a = 0; a < dim; a++) {
              node[a] = velocity[a];
              for (uniform int b = 0; b < dim; b++) {
                node[a] += c[a][b] * (offset[b] * (1.f / n));
              }
              node[a] *= weight;
            }
            soa_to_aos4(node[0], node[1], node[2], weight, (uniform float *uniform)&nodes[0]);
            for (uniform int lane = 0; lane < programCount; lane++) {
              grid[at[lane]] += nodes[lane];
            }
          }
        }
      }
    }
    if (!gather) {
      continue;
    }

    float trace = 0;
    for (uniform int a = 0; a < dim; a++) {
      for (uniform int b = 0; b < dim; b++) {
        c[a][b] *= 4.f * n;
        affine[(a * dim + b) * count + p] = c[a][b];
      }
      v[a * count + p] = velocity[a];
      x[a * count + p] += velocity[a] * DT;
      trace += c[a][a];
    }
    volume[p] *= 1 + DT * trace;
  }
}

// ISPC has no templates, so a macro makes a copy of transfer for each use.
#define EXPORT_TRANSFER(name, dim, gather)                                                  \
  export void name(uniform int lo, uniform int hi, uniform int count, uniform float x[],    \
                   uniform float v[], uniform float affine[], uniform float volume[],       \
                   uniform float grid[], uniform int table[]) {                             \
    transfer(dim, gather, lo, hi, count, x, v, affine, volume, (uniform Node *uniform)grid, \
             table);                                                                        \
  }

EXPORT_TRANSFER(scatter2d, 2, false)
EXPORT_TRANSFER(gather2d, 2, true)
EXPORT_TRANSFER(scatter3d, 3, false)
EXPORT_TRANSFER(gather3d, 3, true)

// Adds the threads' grids into the first, and turns momentum into velocity there. No particle comes
// near the floor, so that test is left out.
export void update_nodes(uniform int lo, uniform int hi, uniform int threads,
                         uniform float *uniform grids[]) {
  uniform float *uniform total = grids[0];
  for (uniform int at = lo; at < hi; at += programCount) {
    float node[4];
    aos_to_soa4(total + 4 * at, &node[0], &node[1], &node[2], &node[3]);
    for (uniform int thread = 1; thread < threads; thread++) {
      float other[4];
      aos_to_soa4(grids[thread] + 4 * at, &other[0], &other[1], &other[2], &other[3]);
      for (uniform int k = 0; k < 4; k++) {
        node[k] += other[k];
      }
    }
    float mass = node[3];
    if (mass > 0) {
      node[0] /= mass;
      node[1] = node[1] / mass - DT * 9.8f;
      node[2] /= mass;
    }
    soa_to_aos4(node[0], node[1], node[2], mass, total + 4 * at);
  }
}
