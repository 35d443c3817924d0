#include "params/source.h"

#include "base/c_locale.h"
#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/log.h"
#include "base/path.h"
#include "base/text.h"

#include <string.h>

#ifdef HC_HAVE_LUA

#include <lauxlib.h>
#include <lualib.h>

// The files in params/lua; see tools/make/lua.mk.
extern const unsigned char hc_lua_host[], hc_lua_PVModule[], hc_lua_lua51[];

// Any call into Lua may raise an error, if only for lack of memory, so all are made from here.
// Returns the params and the script's other output.
static int run_host(lua_State *lua) {
    const char *host = (const char *)hc_lua_host;
    const char *path = lua_touserdata(lua, 1), *script = lua_touserdata(lua, 2);
    const hc_list *arguments = lua_touserdata(lua, 3);
    luaL_openlibs(lua);
    if (luaL_loadbuffer(lua, host, strlen(host), "=hypercol") != LUA_OK)
        return lua_error(lua);
    lua_pushstring(lua, path);
    lua_pushstring(lua, script);
    lua_pushstring(lua, (const char *)hc_lua_PVModule);
    lua_pushstring(lua, (const char *)hc_lua_lua51);
    lua_pushinteger(lua, HC_LARGEST_PARAMS_FILE);
    luaL_checkstack(lua, arguments->count, "too many arguments");
    HC_EACH (const char, argument, *arguments)
        lua_pushstring(lua, argument);
    lua_call(lua, 5 + arguments->count, 2);
    if (lua_type(lua, -2) != LUA_TSTRING || lua_type(lua, -1) != LUA_TSTRING)
        return luaL_error(lua, "%s: what the script has made is not text", path);
    return 2;
}

static bool call_host(lua_State *lua, const char *path, hc_list arguments,
                      const hc_buffer *script) {
    lua_pushcfunction(lua, run_host);
    lua_pushlightuserdata(lua, (void *)path);
    lua_pushlightuserdata(lua, (void *)hc_buffer_text(script));
    lua_pushlightuserdata(lua, &arguments);
    int status = lua_pcall(lua, 3, 2, 0);
    if (status == LUA_OK)
        return true;
    if (status == LUA_ERRMEM)
        return hc_fail("%s: out of memory", path);
    return lua_type(lua, -1) == LUA_TSTRING ? hc_fail("%s", lua_tostring(lua, -1))
                                            : hc_fail("%s: the script has failed", path);
}

static bool take_results(lua_State *lua, const char *path, hc_buffer *text) {
    size_t size, printed_size;
    const char *params = lua_tolstring(lua, -2, &size);
    const char *printed = lua_tolstring(lua, -1, &printed_size);
    if (printed[strspn(printed, " \t\r\n")] != '\0')
        hc_info("%.*s", (int)printed_size - hc_ends_with(printed, "\n"), printed);
    if (strlen(params) != size)
        return hc_fail("%s: the params that it makes hold a zero byte", path);
    if (size > HC_LARGEST_PARAMS_FILE)
        return hc_fail("%s: the params that it makes are too large: the limit is %s", path,
                       hc_format_bytes(HC_LARGEST_PARAMS_FILE).text);
    text->size = 0;
    return hc_buffer_append(text, params, size);
}

// Replaces the script by the params that it makes.
static bool run_script(const char *path, hc_list arguments, hc_buffer *text) {
    HC_USE_C_LOCALE;
    lua_State *lua = luaL_newstate();
    if (!lua)
        return hc_fail("out of memory");
    bool ok = call_host(lua, path, arguments, text) && take_results(lua, path, text);
    lua_close(lua);
    return ok;
}

#else

static bool run_script(const char *path, hc_list arguments, hc_buffer *text) {
    (void)arguments;
    (void)text;
    return hc_fail("%s is a Lua script, but this build has no Lua. Install Lua 5.4 (make deps) and "
                   "run make again, or print the params first: lua %s > model.params",
                   path, path);
}

#endif

bool hc_is_params_script(const char *path) {
    return hc_has_extension(path, ".lua");
}

bool hc_read_params_text(const hc_options *options, hc_buffer *text) {
    hc_path path = hc_path_expand(options->params_file);
    if (!hc_settings_read(path.text, text))
        return false;
    // Printed params start with //, which no script can, whatever printParamsFilename called them.
    if (hc_is_params_script(path.text) && !hc_starts_with(text->data, "//"))
        return run_script(path.text, options->script_arguments, text);
    return options->script_arguments.count == 0 ||
           hc_fail("%s is no Lua script, so it takes no arguments after --", path.text);
}
