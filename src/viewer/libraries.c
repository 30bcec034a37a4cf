#include "viewer/libraries.h"

#include <dlfcn.h>

struct GlfwCalls glfw;
struct GlCalls gl;

#define BIND_GLFW(name) &&(*(void **)&glfw.name = dlsym(library, "glfw" #name))
#define BIND_GL(name) &&(gl.name = (__typeof__(gl.name))glfw.GetProcAddress("gl" #name))

bool glfw_refuse(const char *action, orbray_error *error) {
    const char *reason = NULL;
    glfw.GetError(&reason);
    return fail(error, ORBRAY_ERROR_DEVICE,
                "cannot %s (%s). The window needs a display with OpenGL 3.3; without one, render with -o",
                action, reason ? reason : "no reason given");
}

bool glfw_load(orbray_error *error) {
    void *library = dlopen("libglfw.so.3", RTLD_NOW | RTLD_LOCAL);
    if (!(library GLFW_CALLS(BIND_GLFW))) {
        return fail(error, ORBRAY_ERROR_DEVICE, "the window needs GLFW 3.3, Debian's libglfw3 (%s)",
                    dlerror());
    }
    return glfw.Init() || glfw_refuse("open a display", error);
}

bool gl_load(orbray_error *error) {
    return (true GL_CALLS(BIND_GL)) || glfw_refuse("load OpenGL", error);
}
