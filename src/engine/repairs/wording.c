/* Puts the engine's errors into V8's words, which programs and their tests match. */
#include "engine/library.h"
#include "engine/repairs/instruction.h"

/* In V8's text:  $1 what the engine's format was filled in with     $e the expression that the operation failed on
 *                $v that expression's value     $k the key     $f the name of the running function
 * The first row that can be filled in is taken. */
typedef struct Wording {
    const char *engine, *v8;
} Wording;

static const Wording WORDINGS[] = {
    {"cannot read property '%s' of null", "Cannot read properties of null (reading '$1')"},
    {"cannot read property '%s' of undefined", "Cannot read properties of undefined (reading '$1')"},
    {"cannot read property of %s", "Cannot read properties of $1 (reading '$k')"},
    {"cannot read property of %s", "Cannot read properties of $1"},
    {"value has no property", "Cannot read properties of $v (reading '$k')"},
    {"cannot set property '%s' of null", "Cannot set properties of null (setting '$1')"},
    {"cannot set property '%s' of undefined", "Cannot set properties of undefined (setting '$1')"},
    {"'%s' is not defined", "$1 is not defined"},
    {"%s is not initialized", "Cannot access '$1' before initialization"},
    {"'this' can be initialized only once", "Super constructor may only be called once"},
    {"not a function", "$e is not a function"},
    {"not a constructor", "$e is not a constructor"},
    {"%s is not a constructor", "$e is not a constructor"},
    {"value is not iterable", "$e is not iterable"},
    {"class constructors must be invoked with 'new'", "Class constructor $f cannot be invoked without 'new'"},
    {"must be called with new", "Constructor $f requires 'new'"},
    {"constructor requires 'new'", "Constructor $f requires 'new'"},
    {"parent class must be constructor", "Class extends value is not a constructor or null"},
    {"derived class constructor must return an object or undefined",
     "Derived constructors may only return object or undefined"},
    {"'%s' is read-only", "Cannot assign to read only property '$1' of object '$v'"},
    {"'%s' is read-only", "Cannot assign to read only property '$1' of object '#<Object>'"},
    {"no setter for property", "Cannot set property $k of $v which has only a getter"},
    {"no setter for property", "Cannot set property $k of #<Object> which has only a getter"},
    {"object is not extensible", "Cannot add property $k, object is not extensible"},
    {"object is not extensible", "Cannot add property, object is not extensible"},
    {"property is not configurable", "Cannot redefine property: $k"},
    {"could not delete property", "Cannot delete property '$k' of $v"},
    {"could not delete property", "Cannot delete property '$k' of #<Object>"},
    {"null or undefined are forbidden", "String.prototype.$f called on null or undefined"},
    {"regexp must have the 'g' flag", "String.prototype.$f called with a non-global RegExp argument"},
    {"invalid regular expression flags", "Invalid flags supplied to RegExp constructor '$k'"},
    {"not a Date object", "this is not a Date object."},
    {"%s object expected", "Method $1.prototype.$f called on incompatible receiver"},
    {"bigint argument with unary +", "Cannot convert a BigInt value to a number"},
    {"cannot convert to object", "Cannot convert undefined or null to object"},
    {"invalid 'in' operand", "Cannot use 'in' operator to search for '$k' in $v"},
    {"invalid 'instanceof' right operand", "Right-hand side of 'instanceof' is not callable"},
    {"private class field '%s' does not exist",
     "Cannot read private member $1 from an object whose class did not declare it"},
    {"not a prototype", "Object prototype may only be an Object or null: $v"},
    {"circular prototype chain", "Cyclic __proto__ value"},
    {"toPrimitive", "Cannot convert object to primitive value"},
    {"cannot convert symbol to string", "Cannot convert a Symbol value to a string"},
    {"cannot convert symbol to number", "Cannot convert a Symbol value to a number"},
    {"cannot convert bigint to number", "Cannot mix BigInt and other types, use explicit conversions"},
    {"cannot convert to BigInt", "Cannot convert $v to a BigInt"},
    {"invalid bigint literal", "Cannot convert $v to a BigInt"},
    {"cannot convert to BigInt: not an integer",
     "The number $v cannot be converted to a BigInt because it is not an integer"},
    {"cannot convert NaN or Infinity to BigInt",
     "The number $v cannot be converted to a BigInt because it is not an integer"},
    {"BigInt division by zero", "Division by zero"},
    {"stack overflow", "Maximum call stack size exceeded"},
    {"string too long", "Invalid string length"},
    {"invalid string length", "Invalid string length"},
    {"invalid array length", "Invalid array length"},
    {"invalid repeat count", "Invalid count value: $v"},
    {"invalid code point", "Invalid code point $v"},
    {"invalid number of digits", "$f() digits argument must be between 0 and 100"},
    {"radix must be between 2 and 36", "toString() radix argument must be between 2 and 36"},
    {"Date value is NaN", "Invalid time value"},
    {"empty array", "Reduce of empty array with no initial value"},
    {"circular reference", "Converting circular structure to JSON"},
    {"invalid value used as %s key", "Invalid value used as weak map key"},
    {"invalid value used as WeakMap key", "Invalid value used as weak map key"},
    {"out of bound", "Offset is outside the bounds of the DataView"},
    {"cannot invoke a running generator", "Generator is already running"},
    {"promise self resolution", "Chaining cycle detected for promise #<Promise>"},
    {"expecting hex digit", "URI malformed"},
    {"expecting %%", "URI malformed"},
    {"expecting surrogate pair", "URI malformed"},
    {"malformed UTF-8", "URI malformed"},
    {"invalid character", "URI malformed"},
    {"invalid increment/decrement operand", "Invalid left-hand side expression in prefix operation"},
    {"invalid assignment left-hand side", "Invalid left-hand side in assignment"},
    {"break must be inside loop or switch", "Illegal break statement"},
    {"missing initializer for const variable", "Missing initializer in const declaration"},
    {"redeclaration of '%s'", "Identifier '$1' has already been declared"},
    {"unsupported keyword: %s", "Unexpected token '$1'"},
    {"import.meta only valid in module code", "Cannot use 'import.meta' outside a module"},
};

/* What has failed, as far as the innermost frame tells. */
typedef struct Fault {
    JSContext *ctx;
    const char *detail;
    const JSStackFrame *frame;
    Operation operation; /* Unless the frame is native. */
    int opcode;          /* OP_invalid if there is none. */
    int subject, key;    /* Operands, or 0. */
    JSAtom field;        /* A key that is written in the code. */
} Fault;

static void find_operands(Fault *fault)
{
    const uint8_t *start = fault->operation.start;
    switch (fault->opcode = *start) {
    case OP_call:
    case OP_call0:
    case OP_call1:
    case OP_call2:
    case OP_call3:
    case OP_tail_call:
    case OP_call_method:
    case OP_tail_call_method:
    case OP_call_constructor:
        fault->subject = instruction_operand(start) + 1 + (*start == OP_call_constructor);
        break;
    case OP_for_of_start:
    case OP_for_await_of_start:
    case OP_append:
        fault->subject = 1;
        break;
    case OP_to_object:
        fault->subject = 1;
        fault->field = operation_next_field(&fault->operation);
        break;
    case OP_in:
        fault->subject = 1, fault->key = 2;
        break;
    case OP_put_field:
        fault->subject = 2;
        fault->field = (JSAtom)instruction_operand(start);
        break;
    case OP_get_array_el:
    case OP_get_array_el2:
    case OP_get_array_el3:
    case OP_delete:
        fault->subject = 2, fault->key = 1;
        break;
    case OP_put_array_el:
        fault->subject = 3, fault->key = 2;
        break;
    case OP_apply:
        fault->subject = 3;
        break;
    default:
        break;
    }
}

/* Takes over `value`. */
static bool print_primitive(JSContext *ctx, JSValue value, Bytes *text)
{
    const char *string = JS_IsUninitialized(value) || JS_IsSymbol(value) ? NULL : JS_ToCString(ctx, value);
    bytes_format(text, "%.100s", string ? string : "");
    JS_FreeCString(ctx, string);
    JS_FreeValue(ctx, value);
    return string != NULL;
}

static bool print_name(JSContext *ctx, JSValueConst function, Bytes *text)
{
    JSValue name = own_value(ctx, function, JS_ATOM_name);
    bool printed = JS_IsString(name) && print_primitive(ctx, JS_DupValue(ctx, name), text);
    JS_FreeValue(ctx, name);
    return printed;
}

static bool print_value(JSContext *ctx, JSValueConst value, Bytes *text)
{
    if (!JS_IsObject(value))
        return print_primitive(ctx, JS_DupValue(ctx, value), text);
    if (class_of(value) == JS_CLASS_ARRAY)
        return bytes_append_text(text, "[object Array]");
    JSValue constructor = constructor_of(ctx, value);
    bytes_append_text(text, "#<");
    if (!print_name(ctx, constructor, text))
        bytes_append_text(text, "Object");
    JS_FreeValue(ctx, constructor);
    return bytes_append_text(text, ">");
}

static bool print_argument(JSContext *ctx, JSValueConst value, Bytes *text)
{
    if (JS_IsObject(value))
        return bytes_append_text(text, "object");
    bytes_append_text(text, JS_IsString(value) ? "string \"" : JS_IsNumber(value) ? "number " : "");
    return print_value(ctx, value, text) && bytes_append_text(text, JS_IsString(value) ? "\"" : "");
}

/* A native function fails on its first argument, and takes a key as its second. */
static JSValue operand_of(const Fault *fault, bool is_key)
{
    if (fault->frame && !code_of(fault->frame->cur_func))
        return fault->frame->arg_count > is_key && !JS_IsUndefined(fault->frame->arg_buf[is_key])
                   ? fault->frame->arg_buf[is_key]
               : is_key ? JS_UNINITIALIZED
                        : JS_UNDEFINED;
    int operand = is_key ? fault->key : fault->subject;
    return operand ? operation_value(&fault->operation, operand) : JS_UNINITIALIZED;
}

static bool fill_in(const Fault *fault, char field, Bytes *text)
{
    JSContext *ctx = fault->ctx;
    JSValue subject = operand_of(fault, false);
    switch (field) {
    case '1':
        return bytes_append_text(text, fault->detail);
    case 'f':
        return fault->frame && print_name(ctx, fault->frame->cur_func, text);
    case 'k':
        if (fault->field)
            return print_primitive(ctx, JS_AtomToString(ctx, fault->field), text);
        return print_value(ctx, operand_of(fault, true), text);
    case 'e':
        if (!fault->subject)
            return !JS_IsFunction(ctx, subject) && print_argument(ctx, subject, text);
        operation_print(&fault->operation, fault->subject, text);
        return true;
    default:
        return print_value(ctx, subject, text);
    }
}

static bool write_message(const Fault *fault, const char *pattern, Bytes *text)
{
    text->length = 0;
    for (const char *at = pattern; *at; at++) {
        if (!(*at == '$' ? fill_in(fault, *++at, text) : bytes_append(text, at, 1)))
            return false;
    }
    return true;
}

/* Where the engine has one message for faults that V8 tells apart. */
static const char *special_pattern(const Fault *fault, const char *format)
{
    int opcode = fault->opcode;
    bool is_absent = strncmp(format, "cannot read property '", strlen("cannot read property '")) == 0;
    if (opcode == OP_for_await_of_start && strcmp(format, "value is not iterable") == 0)
        return "$e is not async iterable";
    if (is_absent && strcmp(fault->detail, "Symbol.iterator") == 0)
        return opcode == OP_for_of_start || opcode == OP_append
                   ? "$e is not iterable"
                   : "$v is not iterable (cannot read property Symbol(Symbol.iterator))";
    if (opcode == OP_call_constructor && strcmp(format, "not a function") == 0)
        return "$e is not a constructor";
    if (strcmp(format, "invalid value used as %s key") == 0)
        return strcmp(fault->detail, "WeakSet") == 0 ? "Invalid value used in weak set"
                                                     : "Invalid value used as weak map key";
    if (opcode == OP_to_object && strcmp(format, "cannot convert to object") == 0)
        return fault->field ? "Cannot destructure property '$k' of '$e' as it is $v."
                            : "Cannot destructure '$e' as it is $v.";
    if (strcmp(format, "%s is not initialized") == 0 && strcmp(fault->detail, "this") == 0)
        return "Must call super constructor in derived class before accessing 'this' or returning from derived "
               "constructor";
    return NULL;
}

static JSValue throw_formatted(JSContext *ctx, unsigned kind, int adds_stack, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    JSValue result = real_JS_ThrowError2(ctx, kind, format, arguments, adds_stack);
    va_end(arguments);
    return result;
}

JSValue hook_JS_ThrowError2(JSContext *ctx, unsigned kind, const char *format, va_list arguments, int adds_stack)
{
    /* V8 has no InternalError, and to it text that is nested too deeply is no syntax error. */
    kind = kind == JS_INTERNAL_ERROR || strcmp(format, "stack overflow") == 0 ? JS_RANGE_ERROR : kind;
    const Wording *row = WORDINGS, *end = WORDINGS + COUNT_OF(WORDINGS);
    while (row < end && strcmp(row->engine, format) != 0)
        row++;
    if (row == end)
        return real_JS_ThrowError2(ctx, kind, format, arguments, adds_stack);

    Fault fault = {ctx, strstr(format, "%s") ? va_arg(arguments, const char *) : "", ctx->rt->current_stack_frame};
    bool looks_at_code = kind == JS_TYPE_ERROR && fault.frame && code_of(fault.frame->cur_func);
    if (looks_at_code && operation_init(&fault.operation, ctx, fault.frame))
        find_operands(&fault);
    Bytes text = {0};
    const char *special = special_pattern(&fault, format);
    bool is_written = special && write_message(&fault, special, &text);
    for (; !is_written && row < end && strcmp(row->engine, format) == 0; row++)
        is_written = write_message(&fault, row->v8, &text);
    JSValue result = is_written ? throw_formatted(ctx, kind, adds_stack, "%s", bytes_text(&text))
                                : throw_formatted(ctx, kind, adds_stack, format, fault.detail);
    bytes_free(&text);
    operation_free(&fault.operation);
    return result;
}

/* The interpreter calls this itself only for a variable. */
int hook_JS_ThrowTypeErrorReadOnly(JSContext *ctx)
{
    JS_ThrowTypeError(ctx, "Assignment to constant variable.");
    return -1;
}

/* V8's message quotes the text, so the library finds the fault again. */
JSValue hook_js_json_parse(JSContext *ctx, JSValue self, int argc, JSValue *argv)
{
    JSValue text = JS_ToString(ctx, argv[0]);
    if (JS_IsException(text))
        return text;
    JSValue result = real_js_json_parse(ctx, self, argc > 1 ? 2 : 1, (JSValue[]){text, argv[1]});
    if (JS_IsException(result) && !ctx->rt->current_exception_is_uncatchable) {
        JSValue error = JS_GetException(ctx);
        JSValue told = library_call(ctx, "base/language/json", "reword", 2, (JSValue[]){error, text});
        JS_FreeValue(ctx, JS_IsException(told) ? error : told);
        if (!JS_IsException(told))
            JS_Throw(ctx, error);
    }
    JS_FreeValue(ctx, text);
    return result;
}
