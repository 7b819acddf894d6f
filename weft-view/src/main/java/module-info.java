/** Pictures of fields, in a window or in files. Start at {@link dev.weft.view.Viewer}. */
@SuppressWarnings("requires-automatic") // Dear ImGui's binding has no descriptor.
module dev.weft.view {
  requires transitive dev.weft;
  requires dev.weft.io;
  requires java.desktop;
  requires imgui.binding;
  requires imgui.lwjgl3;
  // Each of these brings its binding, and nothing else would have it resolved.
  requires org.lwjgl.natives;
  requires org.lwjgl.glfw.natives;
  requires org.lwjgl.opengl.natives;

  exports dev.weft.view;

  // Its lambdas are kernels.
  opens dev.weft.view to
      dev.weft;
}
