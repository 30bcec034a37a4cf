/* GLFW and OpenGL, loaded at run time, so that orbray starts on a machine that has neither. */
#ifndef ORBRAY_VIEWER_LIBRARIES_H
#define ORBRAY_VIEWER_LIBRARIES_H

#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLCOREARB
#include <GLFW/glfw3.h>

#include "base/error.h"

// clang-format off
#define GLFW_CALLS(X) \
    X(Init) X(Terminate) X(GetError) X(WindowHint) X(CreateWindow) X(MakeContextCurrent) X(GetProcAddress) \
    X(SwapInterval) X(SwapBuffers) X(PollEvents) X(WaitEventsTimeout) X(PostEmptyEvent) X(WindowShouldClose) \
    X(SetWindowShouldClose) X(SetWindowUserPointer) X(GetWindowUserPointer) X(GetFramebufferSize) X(GetWindowSize) \
    X(GetWindowAttrib) X(GetWindowContentScale) X(GetPrimaryMonitor) X(GetMonitorWorkarea) X(SetWindowTitle) \
    X(SetKeyCallback) X(SetCharCallback) X(SetMouseButtonCallback) X(SetCursorPosCallback) X(SetScrollCallback) \
    X(SetWindowRefreshCallback) X(GetCursorPos)

#define GL_CALLS(X) \
    X(CreateShader) X(ShaderSource) X(CompileShader) X(AttachShader) X(DeleteShader) X(CreateProgram) X(LinkProgram) \
    X(GetProgramiv) X(UseProgram) X(GetUniformLocation) X(Uniform4f) X(GenVertexArrays) X(BindVertexArray) \
    X(GenTextures) X(BindTexture) X(TexParameteri) X(TexImage2D) X(TexSubImage2D) X(GenBuffers) X(BindBuffer) \
    X(BufferData) X(Viewport) X(ClearColor) X(Clear) X(Enable) X(BlendFuncSeparate) X(DrawArrays)
// clang-format on

#define GLFW_MEMBER(name) __typeof__(glfw##name) *(name);
#define GL_MEMBER(name) __typeof__(gl##name) *(name);

extern struct GlfwCalls { GLFW_CALLS(GLFW_MEMBER) } glfw;
extern struct GlCalls { GL_CALLS(GL_MEMBER) } gl;

/* Loads GLFW and starts it, which fails without a display. */
bool glfw_load(orbray_error *error);

/* Call it once an OpenGL context is current. */
bool gl_load(orbray_error *error);

/* Fails, with GLFW's last error as the reason. */
bool glfw_refuse(const char *action, orbray_error *error);

#endif
