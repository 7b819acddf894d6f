/**
 * The {@code vulkan} and {@code opengl} devices. It and LWJGL need native access.
 *
 * @provides dev.weft.DeviceProvider
 */
module dev.weft.shader {
  requires dev.weft;
  requires org.lwjgl.egl;
  requires org.lwjgl.vulkan;
  // Each of these brings its binding, and nothing else would have it resolved.
  requires org.lwjgl.natives;
  requires org.lwjgl.glfw.natives;
  requires org.lwjgl.opengl.natives;
  requires org.lwjgl.shaderc.natives;
  requires org.lwjgl.vma.natives;

  provides dev.weft.DeviceProvider with
      dev.weft.internal.runtime.vulkan.VulkanProvider,
      dev.weft.internal.runtime.opengl.OpenGlProvider;
}
