#include "recipe/probe.h"

#include "recipe/steps/compilers.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

#define MIXER 1021U
#define LANES CLP_PROBE_LANES

/* Each row's name in the kernel, its primitive, how many answers it has, and whether it is still
 * run once that is distrusted. */
#define ROWS(F)                                                                                    \
    F(SHUFFLES, CLP_SHUFFLES, 6, true)                                                             \
    F(PERMUTED, CLP_LANE_PERMUTES, LANES, true)                                                    \
    F(ODD_LANES, CLP_LANE_PERMUTES, LANES, true)                                                   \
    F(EVEN_BYTES, CLP_LANE_PERMUTES, LANES, true)                                                  \
    F(SHORT_PERMUTES, CLP_LANE_PERMUTES, 8, false)                                                 \
    F(BYTE_SIGNS, CLP_BYTE_PERMUTES, LANES, true)                                                  \
    F(HALF_SIGNS, CLP_BYTE_PERMUTES, LANES, true)                                                  \
    F(GREATER_BYTES, CLP_PACKED_ARITHMETIC, LANES, false)                                          \
    F(BYTE_SUMS, CLP_PACKED_ARITHMETIC, LANES, false)                                              \
    F(GREATER_HALVES, CLP_PACKED_ARITHMETIC, LANES, false)                                         \
    F(WIDENED, CLP_HALF_CONVERSION, LANES, true)                                                   \
    F(NARROWED, CLP_HALF_CONVERSION, LANES, true)                                                  \
    F(FEW_WIDENED, CLP_HALF_CONVERSION, LANES, false)                                              \
    F(FEW_NARROWED, CLP_HALF_CONVERSION, LANES, false)                                             \
    F(FRACTIONS, CLP_DIVISION, LANES, true)                                                        \
    F(QUOTIENTS, CLP_DIVISION, LANES, true)                                                        \
    F(WHOLE_QUOTIENTS, CLP_DIVISION, LANES, false)                                                 \
    F(EXPONENTIALS, CLP_EXPONENTIALS, LANES, true)

#define AS_NUMBER(name, ...) name,
#define AS_ROW(name, ...) {"ROW_" #name, __VA_ARGS__},

typedef enum row_number {
    ROWS(AS_NUMBER) ROW_COUNT
} row_number;

static const struct {
    const char *name;
    clp_primitive primitive;
    int answers;
    bool has_portable_form;
} rows[] = {ROWS(AS_ROW)};

_Static_assert(ROW_COUNT == CLP_PROBE_ROWS, "a probe has room for each");

/* The parts are tried on signed bytes, for a maximum. */
static void add_parts(clp_draft *draft)
{
    static const clp_embedded parts[] = {
        {"byte_extreme", "#define PART byte_extreme\n"},
        {"byte_sum", "#define PART byte_sum\n"},
        {"half_extreme", "#define PART half_extreme\n"},
    };
    clp_text_add(&draft->constants,
                 "#define ELEM char\n#define TERM int\n#define LOWEST CHAR_MIN\n"
                 "#define SEEKS_LEAST 0\n#define SEEKS_ANY 0\n#define ROTATION 0\n"
                 "#define FOR_EACH(i, count) SHORT_LOOP (i, count, count)\n"
                 "#define spread JOIN(spread_, PART)\n#define combine_spread JOIN(combine_, PART)\n"
                 "#define terms_of_spread JOIN(terms_of_, PART)\n");
    clp_define(draft, "MIXER", MIXER);
    for (size_t i = 0; i < CLP_COUNT_OF(parts); i++) {
        draft->recipe->fragments[draft->recipe->source_count++] = &parts[i];
        clp_add_source(draft, "parts", parts[i].name);
        clp_add_source(draft, "compilers", "probe_part");
    }
}

void clp_probe_recipe(const clp_device_facts *device, clp_recipe *recipe)
{
    *recipe = (clp_recipe){.options = clp_build_options(device),
                           .launches = {{.kernel = "probe", .global = CLP_PROBE_ITEMS}},
                           .launch_count = 1};
    clp_draft draft = {
        .device = device,
        .recipe = recipe,
        .constants = {.data = recipe->constants, .size = sizeof recipe->constants},
    };
    clp_text_add(&draft.constants, "#define IDX int\n#define REAL float\n#define REAL_BYTES 4\n"
                                   "#define real_t VECTOR(float)\n#define USES_DOUBLES 0\n"
                                   "#define MAY_STREAM 0\n");
    clp_define(&draft, "FOR_CPU", device->is_cpu);
    clp_define(&draft, "SUB_GROUP", device->is_cpu ? 1 : clp_floor_pow2(device->sub_group_size));
    clp_define(&draft, "LANES", LANES);
    clp_define(&draft, "ITEMS", CLP_PROBE_ITEMS);
    clp_define(&draft, "QUESTIONS", sizeof(clp_question) / sizeof(uint32_t));
    clp_define(&draft, "AT_FLOATS", offsetof(clp_question, floats) / sizeof(uint32_t));
    clp_define(&draft, "AT_RECIPROCAL", offsetof(clp_question, reciprocal) / sizeof(uint32_t));
    clp_define(&draft, "ROWS", ROW_COUNT);
    for (int row = 0; row < ROW_COUNT; row++)
        clp_define(&draft, rows[row].name, row);

    clp_compose_compilers(&draft, clp_has_clang_vectors(device) ? "clang" : "standard");
    if (!device->is_cpu)
        clp_add_source(&draft, "gpu", "words");
    clp_add_source(&draft, "types", "narrowing");
    clp_add_source(&draft, "types", "f16");
    clp_add_source(&draft, "math", "builtin");
    if (!clp_distrusts(device, CLP_PACKED_ARITHMETIC))
        add_parts(&draft);
    clp_add_source(&draft, "compilers", "probe");
}

static float as_float(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The first item has the edges of each format. A quarter of the other floats are ties of halves. */
void clp_probe_ask(clp_probe *probe)
{
    static const uint32_t edge_words[LANES] = {0,          0xffffffff, 0x80008000, 0x7fff7fff,
                                               0x80808080, 0x7f7f7f7f, 0x7c007c00, 0xfc00fc00,
                                               0x00010001, 0x03ff03ff, 0x04000400, 0x7bff7bff,
                                               0x7e007e00, 0x80018001, 0x00ff00ff, 0xff00ff00};
    static const uint32_t edge_floats[LANES] = {0,          0x80000000, 0x7f800000, 0xff800000,
                                                0x7fc00000, 0x477fe000, 0x477fefff, 0x477ff000,
                                                0x33000000, 0x33000001, 0x33800000, 0x33c00000,
                                                0x387fc000, 0x387fe000, 0x38800000, 0x7f7fffff};
    for (uint32_t item = 0; item < CLP_PROBE_ITEMS; item++) {
        clp_question *question = &probe->questions[item];
        for (uint32_t i = 0; i < LANES; i++) {
            const uint64_t bits = XXH3_64bits_withSeed("", 0, item * LANES + i);
            const uint32_t ordinary = ((uint32_t)(bits >> 32) & 0x9fffffff) + (96 << 23);
            question->words[i] = item ? (uint32_t)bits : edge_words[i];
            question->floats[i] = as_float(!item   ? edge_floats[i]
                                           : i % 4 ? ordinary
                                                   : (ordinary & ~0x1fffU) | 0x1000);
        }
        question->divisor = (question->words[0] >> 1 >> item % 31) | (item % 2 + 1);
        const int64_t packed = clp_packed_reciprocal(question->divisor);
        question->reciprocal[0] = (uint32_t)packed;
        question->reciprocal[1] = (uint32_t)(packed >> 32);
    }
}

static int32_t order_of_half(uint32_t half)
{
    return half & 0x8000 ? -1 - (int32_t)(half & 0x7fff) : (int32_t)(half & 0x7fff);
}

static uint32_t folded(row_number row, uint32_t a, uint32_t b)
{
    uint32_t mixed = 0;
    for (int lane = 0; lane < 4; lane++) {
        const int x = (int8_t)(a >> 8 * lane), y = (int8_t)(b >> 8 * lane);
        int64_t term = row == BYTE_SUMS ? x + y : clp_max(x, y);
        if (row == GREATER_HALVES)
            term = lane < 2 ? clp_max(order_of_half(a >> 16 * lane), order_of_half(b >> 16 * lane))
                            : 0;
        mixed = mixed * MIXER + (uint32_t)term;
    }
    return mixed;
}

static uint32_t signs_of(uint32_t word, int width, uint32_t fill)
{
    uint32_t signs = 0;
    for (int shift = 0; shift < 32; shift += width)
        signs |= word >> (shift + width - 1) & 1 ? fill << shift : 0;
    return signs;
}

static uint32_t right_word(const clp_probe *probe, int item, row_number row, int i)
{
    const uint32_t *words = probe->questions[item].words;
    switch (row) {
    case SHUFFLES:
        return probe->questions[item ^ 1 << i].words[i];
    case PERMUTED:
        return words[(words[i] >> 8) % LANES];
    case ODD_LANES:
        return 2 * i < LANES ? words[2 * i + 1] : ~words[2 * i + 1 - LANES];
    case EVEN_BYTES:
        return (uint8_t)(2 * i < LANES ? words[2 * i] : words[2 * i - LANES] >> 8);
    case SHORT_PERMUTES:
        return words[(words[i % 4] >> 8) % (i < 4 ? 4 : 8)];
    case BYTE_SIGNS:
        return signs_of(words[i], 8, 0xff);
    case HALF_SIGNS:
        return signs_of(words[i], 16, 0x7fff);
    case WHOLE_QUOTIENTS:
        return (words[i] >> 1) / probe->questions[item].divisor;
    default:
        return folded(row, words[i], words[(i + 1) % LANES]);
    }
}

static double value_of_half(uint32_t bits)
{
    return clp_load_real(CLPOOL_TYPE_F16, &(uint16_t){(uint16_t)bits}, 0);
}

static bool is_near(double got, double want, double share)
{
    return got == want || (isnan(got) && isnan(want)) || fabs(got - want) < share * fabs(want);
}

static bool is_right(const clp_device_facts *device, const clp_probe *probe, int item,
                     row_number row, int i)
{
    const uint32_t word = probe->questions[item].words[i], got = probe->answers[item][row][i];
    const float quotient =
        as_float(word >> 8 | 0x3f000000) / as_float((word & 0xffffff) | 0x41000000);
    uint16_t half;
    switch (row) {
    case WIDENED:
    case FEW_WIDENED:
        return is_near(as_float(got), value_of_half(word), 0);
    case NARROWED:
    case FEW_NARROWED:
        clp_store_real(CLPOOL_TYPE_F16, &half, 0, probe->questions[item].floats[i]);
        return is_near(value_of_half(got), value_of_half(half), 0);
    case FRACTIONS:
        return is_near(as_float(got), quotient, 0x1p-20);
    case QUOTIENTS:
        return is_near(as_float(got), quotient, clp_divides_exactly(device) ? 0 : 0x1p-21);
    case EXPONENTIALS:
        return is_near(as_float(got), exp(-0x1p-12 * (word >> 16)), 0x1p-18);
    default:
        return got == right_word(probe, item, row, i);
    }
}

unsigned clp_probe_judge(const clp_device_facts *device, const clp_probe *probe)
{
    unsigned wrong = 0;
    for (row_number row = 0; row < ROW_COUNT; row++) {
        if (!rows[row].has_portable_form && clp_distrusts(device, rows[row].primitive))
            continue;
        for (int item = 0; item < CLP_PROBE_ITEMS; item++)
            for (int i = 0; i < rows[row].answers; i++)
                wrong |= is_right(device, probe, item, row, i) ? 0 : rows[row].primitive;
    }
    return wrong;
}
