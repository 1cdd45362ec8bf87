#include "base/console.h"
#include "base/error.h"
#include "base/hazards.h"
#include "cli/commands.h"
#include "cli/device.h"

#include <clpool/clpool.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

typedef struct subcommand {
    const char *name;
    clp_command_bit bit;
    clp_exit (*run)(const clp_options *options);
    const char *operands;
    const char *summary;
    const char *example;
} subcommand;

static const subcommand subcommands[] = {
    {"run", CLP_RUN, clp_command_run, "PROBLEM -i IN.npy -o OUT.npy",
     "Compute a problem on a NumPy file",
     "'max_pool kernel=3x3 stride=2x2 pad=same' -i in.npy -o out.npy --verify"},
    {"explain", CLP_EXPLAIN, clp_command_explain, "PROBLEM",
     "Show the output's shape, the chosen kernel, its launches and source, and why",
     "'mean type=f16 shape=32x7x7x2048 axes=1,2'"},
    {"bench", CLP_BENCH, clp_command_bench, "(PROBLEM... | -f WORKLOAD)",
     "Time problems, beside streaming bandwidth and an empty launch",
     "'max_pool type=f32 shape=32x112x112x64 kernel=3 stride=2 pad=same'"},
    {"tune", CLP_TUNE, clp_command_tune, "(PROBLEM... | -f WORKLOAD)",
     "Search for each problem's fastest correct kernel, and save it for later plans",
     "-f model.txt --budget 5"},
    {"compile", CLP_COMPILE, clp_command_compile, "(PROBLEM... | -f WORKLOAD)",
     "Fill the program cache with all that the problems need at any batch or size",
     "-f model.txt --cache-dir programs"},
    {"check", CLP_CHECK, clp_command_check, "",
     "Verify every kernel on a device, and time each beside a copy; takes a few minutes",
     "--json > report.json"},
    {"devices", CLP_DEVICES, clp_command_devices, "", "List the devices that --device can name",
     NULL},
};

static void print_overview(FILE *stream)
{
    fputs("Usage: clpool COMMAND [OPTION...] [PROBLEM...]\n"
          "Neural-network pooling and reductions on OpenCL.\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < CLP_COUNT_OF(subcommands); i++)
        fprintf(stream, "  %-8s %s\n", subcommands[i].name, subcommands[i].summary);
    fputs("\nA PROBLEM is one argument, an operator and its keys:\n"
          "  'avg_pool type=u8 shape=1x35x35x288 kernel=3x3 stride=1x1 pad=same quant=0.05,128'\n"
          "  'mean type=f16 shape=32x7x7x2048 axes=1,2 keep_dims=1'\n\n"
          "Exit status: 0 done; 1 the run failed or differed; 2 a bad command, problem or file.\n"
          "See also 'clpool COMMAND --help', 'clpool --version' and 'man clpool'.\n",
          stream);
}

static void print_help(const subcommand *command)
{
    printf("Usage: clpool %s [OPTION...] %s\n%s.\n\nOptions:\n", command->name, command->operands,
           command->summary);
    clp_options_print_help(command->bit);
    if (command->bit & (CLP_RUN | CLP_EXPLAIN | CLP_BENCH | CLP_COMPILE | CLP_CHECK)) {
        printf("\nVariants:\n ");
        for (size_t i = 0; clpool_variant_name(i); i++)
            printf(" %s", clpool_variant_name(i));
        printf("\n");
    }
    if (command->example)
        printf("\nExample:\n  clpool %s %s\n", command->name, command->example);
}

static const subcommand *find_subcommand(const char *name)
{
    for (size_t i = 0; i < CLP_COUNT_OF(subcommands); i++)
        if (strcmp(name, subcommands[i].name) == 0)
            return &subcommands[i];
    return NULL;
}

static clp_exit run_subcommand(int argc, char **argv, bool wants_help)
{
    const subcommand *command = find_subcommand(argv[0]);
    if (!command) {
        clp_say("unknown command '%s'; see 'clpool --help'", argv[0]);
        return CLP_EXIT_BAD_INPUT;
    }
    clp_options options;
    clpool_error error;
    if (clp_options_parse(command->bit, argc, argv, &options, &error) != CLPOOL_OK) {
        clp_say("%s; see 'clpool %s --help'", error.message, command->name);
        return CLP_EXIT_BAD_INPUT;
    }
    if (wants_help || options.help) {
        print_help(command);
        return CLP_EXIT_DONE;
    }
    /* To the library a missing file is just an untuned machine, but here it is likely a typo. */
    if (options.db && command->bit != CLP_TUNE &&
        !clp_facts_of_path(options.db, &(clp_file_facts){0}))
        clp_say("warning: going on without the tuning file %s: %s", options.db, strerror(errno));
    if (command->bit & (CLP_BENCH | CLP_TUNE | CLP_CHECK))
        clp_spread_pocl_workers();
    return command->run(&options);
}

static clp_exit dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return CLP_EXIT_BAD_INPUT;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("clpool %s\n", clpool_version());
        return CLP_EXIT_DONE;
    }
    if (strcmp(argv[1], "--help") != 0 && strcmp(argv[1], "-h") != 0 &&
        strcmp(argv[1], "help") != 0)
        return run_subcommand(argc - 1, argv + 1, false);
    if (argc > 2)
        return run_subcommand(argc - 2, argv + 2, true);
    print_overview(stdout);
    return CLP_EXIT_DONE;
}

int main(int argc, char **argv)
{
    if (!clp_console_start(&argc, &argv)) {
        clp_say("out of memory for the arguments");
        return CLP_EXIT_FAILED;
    }
    const clp_exit status = dispatch(argc, argv);
    if (status == CLP_EXIT_DONE && (fflush(stdout) != 0 || ferror(stdout))) {
        clp_say("cannot write to standard output: %s", strerror(errno));
        return CLP_EXIT_FAILED;
    }
    return (int)status;
}
