package dev.weft.internal.front.bytecode;

import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ExceptionCatch;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** A method's basic blocks, with those of its handlers. */
public final class FlowGraph {
  private final Map<Label, Block> targets = new HashMap<>();
  private final List<Block> blocks = new ArrayList<>();
  private final int locals;

  FlowGraph(CodeModel code) {
    locals = ((CodeAttribute) code).maxLocals();
    split(code);
    for (int b = 0; b < blocks.size(); b++) {
      link(blocks.get(b), b + 1 < blocks.size() ? blocks.get(b + 1) : blocks.get(b));
    }
    linkHandlers(code.exceptionHandlers());
    Structure.analyse(entry());
  }

  public Block entry() {
    return blocks.getFirst();
  }

  public Block target(Label label) {
    return Objects.requireNonNull(targets.get(label));
  }

  /** All instructions, in the order of the class file. */
  public List<Instruction> instructions() {
    return blocks.stream()
        .flatMap(block -> block.steps.stream())
        .map(Block.Step::instruction)
        .toList();
  }

  /** The slots that local variables take. */
  public int locals() {
    return locals;
  }

  private void split(CodeModel code) {
    List<CodeElement> elements = code.elementList();
    Set<Label> leaders = new HashSet<>();
    for (CodeElement element : elements) {
      if (element instanceof Instruction instruction) {
        leaders.addAll(jumps(instruction));
      } else if (element instanceof ExceptionCatch handler) {
        leaders.addAll(List.of(handler.tryStart(), handler.tryEnd(), handler.handler()));
      }
    }
    Block block = new Block();
    int line = -1;
    int position = 0;
    for (CodeElement element : elements) {
      boolean ends = false;
      if (element instanceof LineNumber number) {
        line = number.line();
      } else if (element instanceof LabelTarget target && leaders.contains(target.label())) {
        if (!block.steps.isEmpty()) {
          blocks.add(block);
          block = new Block();
        }
        targets.put(target.label(), block);
      } else if (element instanceof Instruction instruction) {
        block.steps.add(new Block.Step(instruction, line, position++));
        ends = !jumps(instruction).isEmpty() || !fallsThrough(instruction);
      }
      if (ends) {
        blocks.add(block);
        block = new Block();
      }
    }
  }

  private void link(Block block, Block following) {
    Instruction last = block.steps.getLast().instruction();
    for (Label label : jumps(last)) {
      if (!block.successors.contains(target(label))) {
        block.successors.add(target(label));
      }
    }
    if (fallsThrough(last)) {
      block.next = following;
      if (!block.successors.contains(following)) {
        block.successors.add(following);
      }
    }
  }

  private void linkHandlers(List<ExceptionCatch> handlers) {
    for (ExceptionCatch handler : handlers) {
      ClassDesc type =
          handler.catchType().map(ClassEntry::asSymbol).orElse(ConstantDescs.CD_Throwable);
      Block start = target(handler.handler());
      Block end = target(handler.tryEnd());
      int b = blocks.indexOf(target(handler.tryStart()));
      for (; b < blocks.size() && blocks.get(b) != end; b++) {
        Block block = blocks.get(b);
        boolean shadowed =
            block.handlers.stream()
                .anyMatch(earlier -> earlier.type().equals(ConstantDescs.CD_Throwable));
        if (!shadowed && block != start && mayThrow(block)) {
          block.handlers.add(new Block.Handler(type, start));
          if (!block.successors.contains(start)) {
            block.successors.add(start);
          }
        }
      }
    }
  }

  private static boolean mayThrow(Block block) {
    return block.steps.stream()
        .anyMatch(
            step ->
                switch (step.instruction().opcode().kind()) {
                  case LOAD, STORE, INCREMENT, STACK, CONSTANT, BRANCH, RETURN, NOP -> false;
                  default -> true;
                });
  }

  private static List<Label> jumps(Instruction instruction) {
    return switch (instruction) {
      case BranchInstruction branch -> List.of(branch.target());
      case TableSwitchInstruction table -> cases(table.cases(), table.defaultTarget());
      case LookupSwitchInstruction lookup -> cases(lookup.cases(), lookup.defaultTarget());
      default -> List.of();
    };
  }

  private static List<Label> cases(List<SwitchCase> cases, Label otherwise) {
    List<Label> labels = new ArrayList<>(List.of(otherwise));
    cases.forEach(one -> labels.add(one.target()));
    return labels;
  }

  private static boolean fallsThrough(Instruction instruction) {
    return !(instruction instanceof ReturnInstruction
        || instruction instanceof ThrowInstruction
        || instruction instanceof TableSwitchInstruction
        || instruction instanceof LookupSwitchInstruction
        || instruction.opcode() == Opcode.GOTO
        || instruction.opcode() == Opcode.GOTO_W);
  }
}
