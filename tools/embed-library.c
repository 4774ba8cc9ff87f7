/* Compiles the library's scripts to bytecode, with the engine that rondo links to, and writes the C that embeds them.
 * Usage, in the folder that holds the manifest: embed-library BYTECODE_FILE C_FILE BINDING... */
#include <quickjs.h>
#include <stdlib.h>

#include "base/bytes.h"

enum { WORD = 256 };

static _Noreturn void fail(const char *what, const char *why)
{
    fprintf(stderr, "embed-library: %s: %s\n", what, why);
    exit(1);
}

static FILE *open_file(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    if (!file)
        fail(path, "cannot open");
    return file;
}

/* Returns the size of the bytecode. */
static size_t compile(JSContext *ctx, const char *id, const char *path, FILE *output)
{
    FILE *input = open_file(path, "rb");
    char *source = NULL;
    size_t capacity = 0;
    ssize_t length = getdelim(&source, &capacity, '\0', input);
    fclose(input);

    char name[2 * WORD];
    snprintf(name, sizeof name, "rondo:%s", id);
    JSValue script = JS_Eval(ctx, source, (size_t)length, name, JS_EVAL_FLAG_COMPILE_ONLY);
    free(source);
    if (JS_IsException(script))
        fail(id, JS_ToCString(ctx, JS_GetException(ctx)));

    size_t size;
    uint8_t *bytecode = JS_WriteObject(ctx, &size, script, JS_WRITE_OBJ_BYTECODE);
    if (!bytecode || fwrite(bytecode, 1, size, output) != size)
        fail(id, "cannot write its bytecode");
    js_free(ctx, bytecode);
    JS_FreeValue(ctx, script);
    return size;
}

typedef struct Names {
    Bytes text;
    size_t size;
} Names;

static size_t add_name(Names *names, const char *name)
{
    bytes_format(&names->text, "\"%s\\0\"\n", name);
    names->size += strlen(name) + 1;
    return names->size - strlen(name) - 1;
}

int main(int argc, char **argv)
{
    JSRuntime *rt = JS_NewRuntime();
    JS_SetStripInfo(rt, JS_STRIP_SOURCE);
    JSContext *ctx = JS_NewContext(rt);
    FILE *manifest = open_file("manifest", "r");
    FILE *bytecode = open_file(argv[1], "wb");

    Names names = {0};
    Bytes modules = {0}, globals = {0};
    size_t offset = 0, module_count = 0, global_count = 0;
    char line[4 * WORD], first[WORD], second[WORD], module[WORD], scopes[WORD], enumerable[WORD], inert[WORD];
    while (fgets(line, sizeof line, manifest)) {
        if (sscanf(line, "module %255s %255s %255s", first, second, inert) == 3) {
            size_t size = compile(ctx, first, second, bytecode);
            bytes_format(&modules, "{%zu, %zu, %zu, %s},\n", add_name(&names, first), offset, size, inert);
            offset += size;
            module_count++;
        } else if (sscanf(line, "global %255s %255s %255s %255s %255s", first, second, module, scopes, enumerable) ==
                   5) {
            size_t name = add_name(&names, first);
            bytes_format(&globals, "{%zu, %zu, %s, %s, %s},\n", name, add_name(&names, second), module, scopes,
                         enumerable);
            global_count++;
        }
    }

    FILE *c = open_file(argv[2], "w");
    fprintf(c, "#include \"engine/library.h\"\n");
    fprintf(c, "__asm__(\".pushsection .rodata\\nlibrary_bytecode: .incbin \\\"%s\\\"\\n.popsection\");\n", argv[1]);
    fprintf(c, "extern const uint8_t library_bytecode[] __attribute__((visibility(\"hidden\")));\n");
    fprintf(c, "static const LibraryModule modules[] = {\n%s};\n", bytes_text(&modules));
    fprintf(c, "static const LibraryGlobal globals[] = {\n%s{0}};\n", bytes_text(&globals));
    for (int i = 3; i < argc; i++)
        fprintf(c, "JSValue %s_binding(JSContext *ctx);\n", argv[i]);
    fprintf(c, "static const LibraryBinding bindings[] = {\n{\"library\", library_index},\n");
    for (int i = 3; i < argc; i++)
        fprintf(c, "{\"%s\", %s_binding},\n", argv[i], argv[i]);
    fprintf(c,
            "};\nconst Library embedded_library = {library_bytecode, %s, modules, globals, bindings, %zu, %zu, %d};\n",
            bytes_text(&names.text), module_count, global_count, argc - 2);
    if (fclose(c) != 0 || fclose(bytecode) != 0)
        fail(argv[2], "cannot write");
    return 0;
}
