/* Runs recipes on the environment's best device and holds them to the reference. */
#ifndef TEST_HARNESS_H
#define TEST_HARNESS_H

#include "recipe/recipe.h"
#include "support/suite.h"

/* A case whose tests have the device open. */
TCase *add_device_case(Suite *suite, const char *name);

/* The same, but left to `./dev test --suite thorough`, since it compiles many programs. */
TCase *add_thorough_case(Suite *suite, const char *name);

const clp_device_facts *device_facts(void);

/* By its own account, or because PoCL was told to. */
bool flushes_subnormals(void);

/* CLPOOL_TEST_SIZE: `tiny` is for Oclgrind, which interprets every instruction. */
typedef enum test_size {
    SIZE_TINY,
    SIZE_USUAL,
    SIZE_LARGE
} test_size;
test_size size_of_tests(void);

clp_layer layer_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The value of an element of the dense input. Integers saturate. */
typedef double (*input_fn)(const clp_layer *layer, int64_t at);

/* Fails the test unless the recipe matches the reference on this input, twice with the same bits,
 * at odd offsets and without touching the bytes around and between its outputs. A normalization
 * also runs in place. Returns how many results were excused, which none may be unless the device
 * flushes subnormals. */
uint64_t check_on(const clp_layer *layer, const clp_recipe *recipe, input_fn value_at);

/* The same on random values, on ties, on the type's limits, on NaNs and infinities, on huge and
 * tiny floats, and on indices that point anywhere. */
void check_on_every_input(const clp_layer *layer, const clp_recipe *recipe, uint64_t seed);

/* Once, on random values. */
void check_once(const clp_layer *layer, const clp_recipe *recipe, uint64_t seed);

/* For a test that knows the results. */
void run_on_host(const clp_layer *layer, const char *request, const void *input, void *output);

/* For a request that must be accepted. */
clp_recipe recipe_for(const clp_layer *layer, const char *request);

#endif
