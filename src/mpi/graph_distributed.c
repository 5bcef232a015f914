/* Distributed graph topologies, of which each process knows only its own edges. */
#include "base/alloc.h"
#include "coll/groups.h"
#include "mpi/group.h"
#include "mpi/rules.h"
#include "mpi/topology.h"

#include <limits.h>
#include <stdlib.h>

/* Room for a process's incoming or outgoing edges. */
struct edge_list {
    int *ranks, *weights;
};

enum { INCOMING, OUTGOING };

static struct mpi_comm *new_graph(struct mpi_comm *parent, const struct mpi_info *info, const int degrees[2],
                                  bool weighted, struct edge_list lists[2]) {
    struct mpi_comm *comm = mpi_comm_child(group_duplicate(parent->group), parent);
    int64_t edges = (int64_t)degrees[INCOMING] + degrees[OUTGOING];
    struct mpi_topology *topology = mpi_topology_attach(comm, MPI_DIST_GRAPH, weighted ? 2 * edges : edges);
    for (int way = INCOMING; way <= OUTGOING; way++) {
        lists[way].ranks = topology->numbers + way * degrees[INCOMING];
        lists[way].weights = weighted ? lists[way].ranks + edges : NULL;
    }
    topology->neighbors = (struct coll_neighbors){degrees[INCOMING], degrees[OUTGOING], lists[INCOMING].ranks,
                                                  lists[OUTGOING].ranks, .is_grid = false};
    topology->weights.sources = lists[INCOMING].weights;
    topology->weights.destinations = lists[OUTGOING].weights;
    return mpi_comm_with_hints(comm, info);
}

static bool is_array(const int *weights) {
    return weights && weights != MPI_UNWEIGHTED && weights != MPI_WEIGHTS_EMPTY;
}

static int check_weights(const int *weights, int count, const char *name) {
    if (weights == MPI_UNWEIGHTED || count == 0)
        return MPI_SUCCESS;
    if (!is_array(weights))
        return mpi_error(MPI_ERR_ARG, "%s is %s, for %d edges", name,
                         weights ? "MPI_WEIGHTS_EMPTY" : "a null pointer", count);
    for (int i = 0; i < count; i++)
        if (weights[i] < 0)
            return mpi_error(MPI_ERR_ARG, "%s[%d] = %d is negative", name, i, weights[i]);
    return MPI_SUCCESS;
}

/* One half of the arguments of MPI_Dist_graph_create_adjacent. */
struct adjacency {
    int degree;
    const int *ranks, *weights;
    const char *ranks_name, *weights_name;
};

static int check_adjacency(const struct adjacency *given, int size, const struct mpi_abi *abi) {
    int error = MPI_SUCCESS;
    for (int i = 0; i < given->degree && !error; i++)
        if (abi->import(FAMILY_RANK, given->ranks[i]) != MPI_PROC_NULL)
            error = mpi_check_member_at(given->ranks[i], size, given->ranks_name, i);
    return error ? error : check_weights(given->weights, given->degree, given->weights_name);
}

int tutti_mpi_dist_graph_create_adjacent(struct mpi_comm *comm_old, int64_t indegree, const int sources[],
                                         const int *sourceweights, int64_t outdegree,
                                         const int destinations[], const int *destweights,
                                         struct mpi_info *info, int reorder,
                                         struct mpi_comm **comm_dist_graph, const struct mpi_abi *abi) {
    (void)reorder;
    const struct adjacency given[] = {
        [INCOMING] = {(int)indegree, sources, sourceweights, "sources", "sourceweights"},
        [OUTGOING] = {(int)outdegree, destinations, destweights, "destinations", "destweights"},
    };
    int error = mpi_check_intracomm(comm_old, "comm_old");
    for (int way = INCOMING; way <= OUTGOING && !error; way++)
        error = check_adjacency(&given[way], comm_old->group->size, abi);
    if (error)
        return error;

    bool weighted = sourceweights != MPI_UNWEIGHTED && destweights != MPI_UNWEIGHTED;
    struct edge_list lists[2];
    *comm_dist_graph = new_graph(comm_old, info, (int[]){(int)indegree, (int)outdegree}, weighted, lists);
    for (int way = INCOMING; way <= OUTGOING; way++) {
        for (int i = 0; i < given[way].degree; i++)
            lists[way].ranks[i] = abi->import(FAMILY_RANK, given[way].ranks[i]);
        if (weighted)
            mpi_topology_copy(lists[way].weights, given[way].degree, given[way].weights, given[way].degree);
    }
    return MPI_SUCCESS;
}

/* The arguments of MPI_Dist_graph_create: edges between any ranks. */
struct edge_runs {
    int64_t n;
    const int *sources, *degrees, *destinations, *weights;
};

/* Tells one end of an edge about it. */
struct notice {
    int way, other_end, weight;
};

/* Notices, sorted by the rank that they go to or come from. */
struct mail {
    int64_t *counts, total;
    struct notice *notices;
    struct span *blocks;
};

static int check_runs(const struct edge_runs *runs, int size) {
    int edges = 0, error = MPI_SUCCESS;
    for (int i = 0; i < runs->n && !error; i++) {
        if (runs->degrees[i] < 0 || __builtin_add_overflow(edges, runs->degrees[i], &edges))
            return mpi_error(MPI_ERR_ARG, "degrees[%d] = %d is negative, or takes the edges past %d", i,
                             runs->degrees[i], INT_MAX);
        error = mpi_check_member_at(runs->sources[i], size, "sources", i);
    }
    if (!error && edges > 0)
        error = mpi_check_pointer(runs->destinations, "destinations");
    for (int i = 0; i < edges && !error; i++)
        error = mpi_check_member_at(runs->destinations[i], size, "destinations", i);
    return error ? error : check_weights(runs->weights, edges, "weights");
}

/* Makes room for the notices that `counts` announces, and sets those counts back to 0. */
static void mail_lay_out(struct mail *mail, int size) {
    for (int rank = 0; rank < size; rank++)
        mail->total += mail->counts[rank];
    struct notice *next = mail->notices = must_calloc(mail->total, sizeof *next);
    mail->blocks = must_calloc(size, sizeof *mail->blocks);
    for (int rank = 0; rank < size; rank++) {
        mail->blocks[rank] = span_of_bytes(next, mail->counts[rank] * sizeof *next);
        next += mail->counts[rank];
        mail->counts[rank] = 0;
    }
}

/* Until there is room, it only counts. */
static void mail_add(struct mail *mail, int rank, struct notice notice) {
    if (mail->blocks)
        ((struct notice *)mail->blocks[rank].address)[mail->counts[rank]] = notice;
    mail->counts[rank]++;
}

static void mail_add_edges(struct mail *mail, const struct edge_runs *runs) {
    for (int i = 0, edge = 0; i < runs->n; i++) {
        for (int end = edge + runs->degrees[i]; edge < end; edge++) {
            int weight = is_array(runs->weights) ? runs->weights[edge] : 0;
            mail_add(mail, runs->sources[i], (struct notice){OUTGOING, runs->destinations[edge], weight});
            mail_add(mail, runs->destinations[edge], (struct notice){INCOMING, runs->sources[i], weight});
        }
    }
}

static void mail_free(struct mail *mail) {
    free(mail->counts);
    free(mail->notices);
    free(mail->blocks);
}

/* Both ends get their edges in one order: by the rank that named them, then as that rank did. */
static struct mail deliver_edges(struct group *group, const struct edge_runs *runs) {
    int size = group->size;
    struct mail out = {.counts = must_calloc(size, sizeof *out.counts)};
    struct mail in = {.counts = must_calloc(size, sizeof *in.counts)};
    mail_add_edges(&out, runs);
    mail_lay_out(&out, size);
    mail_add_edges(&out, runs);
    group_run_essential(&(struct coll_call){.kind = COLL_ALLTOALL,
                                            .group = group,
                                            .send.span = span_of_bytes(out.counts, sizeof *out.counts),
                                            .receive.span = span_of_bytes(in.counts, sizeof *in.counts)});
    mail_lay_out(&in, size);
    group_run_essential(&(struct coll_call){.kind = COLL_ALLTOALLV,
                                            .group = group,
                                            .send = {.blocks = out.blocks, .block_count = size},
                                            .receive = {.blocks = in.blocks, .block_count = size}});
    mail_free(&out);
    return in;
}

int tutti_mpi_dist_graph_create(struct mpi_comm *comm_old, int64_t n, const int sources[],
                                const int degrees[], const int destinations[], const int *weights,
                                struct mpi_info *info, int reorder, struct mpi_comm **comm_dist_graph) {
    (void)reorder;
    struct edge_runs runs = {n, sources, degrees, destinations, weights};
    int error = mpi_check_intracomm(comm_old, "comm_old") ?: check_runs(&runs, comm_old->group->size);
    if (error)
        return error;

    struct mail mail = deliver_edges(comm_old->group, &runs);
    int own_degrees[2] = {0};
    for (int64_t i = 0; i < mail.total; i++)
        own_degrees[mail.notices[i].way]++;
    struct edge_list lists[2];
    *comm_dist_graph = new_graph(comm_old, info, own_degrees, weights != MPI_UNWEIGHTED, lists);
    for (int64_t i = 0; i < mail.total; i++) {
        struct edge_list *list = &lists[mail.notices[i].way];
        *list->ranks++ = mail.notices[i].other_end;
        if (list->weights)
            *list->weights++ = mail.notices[i].weight;
    }
    mail_free(&mail);
    return MPI_SUCCESS;
}

int tutti_mpi_dist_graph_neighbors_count(struct mpi_comm *comm, int *indegree, int *outdegree,
                                         int *weighted) {
    int error = mpi_check_topology(comm, MPI_DIST_GRAPH);
    if (error)
        return error;
    *indegree = comm->topology->neighbors.source_count;
    *outdegree = comm->topology->neighbors.destination_count;
    *weighted = comm->topology->weights.sources != NULL;
    return MPI_SUCCESS;
}

static void report_edges(struct edge_list to, int64_t room, const int *ranks, const int *weights, int count,
                         const struct mpi_abi *abi) {
    for (int i = 0; i < room && i < count; i++)
        to.ranks[i] = abi->export(FAMILY_RANK, ranks[i]);
    if (weights && is_array(to.weights))
        mpi_topology_copy(to.weights, room, weights, count);
}

int tutti_mpi_dist_graph_neighbors(struct mpi_comm *comm, int64_t maxindegree, int sources[],
                                   int *sourceweights, int64_t maxoutdegree, int destinations[],
                                   int *destweights, const struct mpi_abi *abi) {
    int error = mpi_check_topology(comm, MPI_DIST_GRAPH);
    if (error)
        return error;
    const struct mpi_topology *graph = comm->topology;
    report_edges((struct edge_list){sources, sourceweights}, maxindegree, graph->neighbors.sources,
                 graph->weights.sources, graph->neighbors.source_count, abi);
    report_edges((struct edge_list){destinations, destweights}, maxoutdegree, graph->neighbors.destinations,
                 graph->weights.destinations, graph->neighbors.destination_count, abi);
    return MPI_SUCCESS;
}
