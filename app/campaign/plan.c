#include "app/commands.h"

#include "app/campaign/layouts.h"
#include "app/campaign/placement.h"
#include "base/error.h"
#include "library/driver/model.h"
#include "params/flags.h"

#include <math.h>

enum { MOST_RANKS = 1 << 20, MOST_THREADS = 4096 };

static bool check_machine(hc_machine machine) {
    if (machine.ranks < 1 || machine.ranks > MOST_RANKS)
        return hc_fail("--ranks N must give the ranks of one column, from 1 to %d", MOST_RANKS);
    hc_speeds speeds = machine.speeds;
    if (speeds.threads < 1 || speeds.threads > MOST_THREADS)
        return hc_fail("--threads is %d, but takes 1 to %d", speeds.threads, MOST_THREADS);
    if (!(machine.memory > 0 && speeds.bandwidth > 0))
        return hc_fail("--memory and --bandwidth take numbers above 0");
    if (!(speeds.gflops > 0 && speeds.memory_speed > 0 && speeds.message_rate > 0))
        return hc_fail("--gflops, --memory-speed and --message-rate take numbers above 0");
    return speeds.latency >= 0 || hc_fail("--latency is %g, but takes 0 or more", speeds.latency);
}

static int run(int count, char **arguments) {
    hc_machine machine = {.memory = INFINITY, .speeds = HC_USUAL_SPEEDS};
    HC_SCOPED(hc_pool) pool = {0};
    hc_options options = {0};
    bool lists_all = false;
    hc_placement placement = {0};
    const hc_flag flags[] = {{"--ranks", .integer = &placement.ranks},
                             {"--threads", .integer = &machine.speeds.threads},
                             {"--memory", .number = &machine.memory},
                             {"--gflops", .number = &machine.speeds.gflops},
                             {"--memory-speed", .number = &machine.speeds.memory_speed},
                             {"--bandwidth", .number = &machine.speeds.bandwidth},
                             {"--latency", .number = &machine.speeds.latency},
                             {"--message-rate", .number = &machine.speeds.message_rate},
                             {"--all", .is_set = &lists_all},
                             {"--set", .texts = &options.assignments},
                             {"--torus", .text = &placement.torus_text},
                             {"--box", .text = &placement.box_text},
                             {"--instances", .integer = &placement.instances},
                             {"--hosts", .text = &placement.hosts_file},
                             {"--rank-file", .text = &placement.rank_file},
                             {NULL}};
    hc_syntax syntax = {"plan", "PARAMS --ranks N", 0, 1, flags, &pool};
    if (!hc_read_command_line(syntax, &count, arguments))
        return HC_MISUSE;
    bool places = placement.torus_text || placement.box_text || placement.instances ||
                  placement.hosts_file || placement.rank_file;
    bool ok = places ? hc_complete_placement(&placement)
                     : count == 1 || hc_fail("expected: hypercol plan %s", syntax.operands);
    machine.ranks = placement.ranks;
    if (!ok || !check_machine(machine))
        return HC_MISUSE;
    options.params_file = count > 0 ? arguments[0] : NULL;
    return (count == 0 || hc_compare_layouts(&options, machine, lists_all)) &&
                   (!places || hc_write_placement(&placement))
               ? HC_SUCCESS
               : HC_FAILURE;
}

const hc_subcommand hc_plan_command = {
    "plan", "compare the layouts of a column, and place instances on a torus",
    "PARAMS --ranks N [flags]\n"
    "       hypercol plan [PARAMS] --torus XxYxZ --box XxYxZ [flags]\n\n"
    "Lists the valid grids of N ranks, with the memory of a rank, the bytes and the predicted "
    "time\n"
    "of a step, and the files in a checkpoint, and recommends one. It opens no input file.\n\n"
    "  --set G.P=V        set parameter P of group G; may be repeated\n"
    "  --threads N        in each rank (default 1)\n"
    "  --memory GB        that a rank may take\n"
    "  --all              every grid of a volume, though hundreds of ranks make that slow\n\n"
    "The machine, for the prediction:\n\n"
    "  --gflops N         a thread's peak in float32 (default 80)\n"
    "  --memory-speed N   GB/s that a thread streams (default 20)\n"
    "  --bandwidth N      GB/s that a rank sends (default 10)\n"
    "  --latency N        microseconds until a message arrives (default 2)\n"
    "  --message-rate N   millions of messages that a rank handles in a second (default 2)\n\n"
    "With a torus, it writes the node of each rank, so that each instance has a box of its own "
    "and\n"
    "its ranks go round a ring of neighbours.\n\n"
    "  --ranks N          of one instance (default: one on each node of the box)\n"
    "  --instances N      default: as many as fit\n"
    "  --hosts FILE       the nodes' names, x fastest, to write in place of (x,y,z)\n"
    "  --rank-file FILE   default: ranks.txt\n\n"
    "Example: hypercol plan cosmoflow.params --ranks 128 --torus 48x36x48 --box 8x2x8",
    run};
