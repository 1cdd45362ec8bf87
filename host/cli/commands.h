/* The subcommands. Each is a row of the table in main.c. */
#ifndef CLP_CLI_COMMANDS_H
#define CLP_CLI_COMMANDS_H

#include "cli/options.h"
#include "cli/report.h"

clp_exit clp_command_run(const clp_options *options);
clp_exit clp_command_explain(const clp_options *options);
clp_exit clp_command_bench(const clp_options *options);
clp_exit clp_command_tune(const clp_options *options);
clp_exit clp_command_compile(const clp_options *options);
clp_exit clp_command_check(const clp_options *options);
clp_exit clp_command_devices(const clp_options *options);

#endif
