/* Bad arguments get their error class, make nothing, and leave MPI in working order. */
#include "model.h"

static int size;

static void test_groups(void) {
    MPI_Group world, made = MPI_GROUP_NULL;
    int translated = -7;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    CHECK_CLASS(MPI_Group_incl(world, -1, (int[]){0}, &made), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Group_incl(world, 1, NULL, &made), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Group_incl(world, 1, &size, &made), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Group_incl(world, 2, (int[]){0, 0}, &made), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Group_excl(world, 1, (int[]){-1}, &made), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Group_range_incl(world, 1, (int[][3]){{0, 0, 0}}, &made), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Group_range_incl(world, 1, (int[][3]){{0, 1, -1}}, &made), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Group_range_incl(world, 1, (int[][3]){{0, INT32_MAX, 1}}, &made), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Group_range_excl(world, 2, (int[][3]){{0, 0, 1}, {0, 0, 1}}, &made), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Group_translate_ranks(world, 1, &size, world, &translated), MPI_ERR_RANK);
    CHECK(made == MPI_GROUP_NULL && translated == -7);
    MPI_Group stale = world;
    MPI_Group_free(&world);
    CHECK_CLASS(MPI_Group_free(&stale), MPI_ERR_GROUP);
}

static void test_communicators(void) {
    MPI_Comm made = MPI_COMM_WORLD;
    CHECK_CLASS(MPI_Comm_free(&made), MPI_ERR_COMM);
    CHECK_CLASS(MPI_Comm_disconnect(&made), MPI_ERR_COMM);
    CHECK(made == MPI_COMM_WORLD);

    int remote_size;
    MPI_Group group;
    CHECK_CLASS(MPI_Comm_remote_size(MPI_COMM_WORLD, &remote_size), MPI_ERR_COMM);
    CHECK_CLASS(MPI_Comm_remote_group(MPI_COMM_WORLD, &group), MPI_ERR_COMM);
    CHECK_CLASS(MPI_Intercomm_merge(MPI_COMM_WORLD, 0, &made), MPI_ERR_COMM);
    CHECK_CLASS(MPI_Comm_split_type(MPI_COMM_WORLD, 12345, 0, MPI_INFO_NULL, &made), MPI_ERR_ARG);

    char stringtag[MPI_MAX_STRINGTAG_LEN + 1] = {0};
    memset(stringtag, 't', sizeof stringtag - 1);
    MPI_Comm_group(MPI_COMM_WORLD, &group);
    CHECK_CLASS(MPI_Comm_create_from_group(group, stringtag, MPI_INFO_NULL, MPI_ERRORS_RETURN, &made),
                MPI_ERR_ARG);
    CHECK_CLASS(MPI_Comm_create_group(MPI_COMM_WORLD, group, MPI_ANY_TAG, &made), MPI_ERR_TAG);
    if (size > 1) {
        CHECK_CLASS(MPI_Comm_create(MPI_COMM_SELF, group, &made), MPI_ERR_GROUP);
        CHECK_CLASS(MPI_Comm_create_group(MPI_COMM_SELF, group, 0, &made), MPI_ERR_GROUP);
    }
    MPI_Group_free(&group);
}

/* Where only rank 0 is at fault, the others must not be left waiting. */
static void test_one_rank_at_fault(void) {
    bool leads = world_rank() == 0;
    struct model rest = model_range(1, size);
    MPI_Comm made, world = MPI_COMM_WORLD;
    CHECK_CLASS(MPI_Comm_split(world, leads ? -5 : 0, 0, &made), leads ? MPI_ERR_ARG : MPI_SUCCESS);
    check_and_free(made, &rest, NULL);

    CHECK_CLASS(MPI_Intercomm_create(world, size, world, 0, 0, &made), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Intercomm_create(world, 0, MPI_COMM_NULL, 0, 0, &made), MPI_ERR_COMM);
    CHECK_CLASS(MPI_Intercomm_create(world, 0, world, size, 0, &made), leads ? MPI_ERR_RANK : MPI_ERR_COMM);
    CHECK_CLASS(MPI_Intercomm_create(world, 0, world, size - 1, 0, &made),
                leads ? MPI_ERR_RANK : MPI_ERR_COMM);
    CHECK_CLASS(MPI_Intercomm_create(world, 0, world, 0, -1, &made), leads ? MPI_ERR_TAG : MPI_ERR_COMM);
    CHECK(made == MPI_COMM_NULL);
}

static void test_intercommunicator_where_none_belongs(void) {
    int me = world_rank();
    if (size < 2 || me >= 2)
        return;
    MPI_Comm inter, made;
    MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - me, 0, &inter);
    CHECK_CLASS(MPI_Comm_create_group(inter, MPI_GROUP_EMPTY, 0, &made), MPI_ERR_COMM);
    CHECK_CLASS(MPI_Intercomm_create(inter, 0, MPI_COMM_WORLD, 1 - me, 0, &made), MPI_ERR_COMM);
    CHECK_CLASS(MPI_Cart_create(inter, 0, NULL, NULL, 0, &made), MPI_ERR_COMM);
    CHECK_CLASS(MPI_Graph_create(inter, 0, NULL, NULL, 0, &made), MPI_ERR_COMM);
    CHECK_CLASS(MPI_Dist_graph_create(inter, 0, NULL, NULL, NULL, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &made),
                MPI_ERR_COMM);
    MPI_Comm_free(&inter);
}

static int refuse_copy(MPI_Comm comm, int keyval, void *state, void *value, void *copy, int *keep) {
    (void)comm, (void)keyval, (void)state, (void)value, (void)copy, (void)keep;
    return MPI_ERR_OTHER;
}

static int refuse_first_deletion(MPI_Comm comm, int keyval, void *value, void *state) {
    (void)comm, (void)keyval, (void)state;
    return (*(int *)value)++ ? MPI_SUCCESS : MPI_ERR_OTHER;
}

static void test_failing_callbacks(void) {
    struct model all = model_range(0, size);
    MPI_Comm comm, copy;
    int keyval, deletions = 0;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_create_keyval(refuse_copy, refuse_first_deletion, &keyval, NULL);
    MPI_Comm_set_attr(comm, keyval, &deletions);
    MPI_Comm_free_keyval(&keyval);
    CHECK_CLASS(MPI_Comm_dup(comm, &copy), MPI_ERR_OTHER);
    CHECK(copy == MPI_COMM_NULL);
    CHECK_CLASS(MPI_Comm_free(&comm), MPI_ERR_OTHER);
    check_and_free(comm, &all, NULL);
    CHECK_EQUAL(deletions, 2);
}

static void test_grids(void) {
    int open[2] = {0}, dims[] = {0, 3}, number, other;
    CHECK_CLASS(MPI_Dims_create(7, 2, dims), MPI_ERR_DIMS);
    CHECK(dims[0] == 0 && dims[1] == 3);
    CHECK_CLASS(MPI_Dims_create(0, 2, dims), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Dims_create(6, -1, dims), MPI_ERR_DIMS);
    CHECK_CLASS(MPI_Dims_create(6, 2, (int[]){-1, 0}), MPI_ERR_DIMS);
    CHECK_CLASS(MPI_Dims_create(6, 2, (int[]){1, 3}), MPI_ERR_DIMS);

    MPI_Comm line, made;
    CHECK_CLASS(MPI_Cart_create(MPI_COMM_WORLD, -1, open, open, 0, &made), MPI_ERR_DIMS);
    CHECK_CLASS(MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){1, 0}, open, 0, &made), MPI_ERR_DIMS);
    CHECK_CLASS(MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){size, 2}, open, 0, &made), MPI_ERR_DIMS);
    CHECK_CLASS(MPI_Cart_map(MPI_COMM_WORLD, 2, (int[]){65536, 65536}, open, &number), MPI_ERR_DIMS);
    CHECK_CLASS(MPI_Cartdim_get(MPI_COMM_WORLD, &number), MPI_ERR_TOPOLOGY);
    CHECK_CLASS(MPI_Cart_sub(MPI_COMM_WORLD, open, &made), MPI_ERR_TOPOLOGY);

    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, open, 0, &line);
    CHECK_CLASS(MPI_Cart_rank(line, &size, &number), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Cart_rank(line, NULL, &number), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Cart_coords(line, size, 1, &number), MPI_ERR_RANK);
    CHECK_CLASS(MPI_Cart_coords(line, 0, -1, &number), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Cart_shift(line, 1, 1, &number, &other), MPI_ERR_DIMS);
    CHECK_CLASS(MPI_Graphdims_get(line, &number, &other), MPI_ERR_TOPOLOGY);
    CHECK_CLASS(MPI_Dist_graph_neighbors_count(line, &number, &other, &other), MPI_ERR_TOPOLOGY);
    MPI_Comm_free(&line);
}

static int make_adjacent(int degree, const int *ranks, const int *weights) {
    MPI_Comm made;
    return MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, degree, ranks, weights, degree, ranks, weights,
                                          MPI_INFO_NULL, 0, &made);
}

static int make_edges(int source, int degree, const int *destinations) {
    MPI_Comm made;
    return MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &source, &degree, destinations, MPI_UNWEIGHTED,
                                 MPI_INFO_NULL, 0, &made);
}

static void test_graphs(void) {
    int zeros[MOST_RANKS] = {0}, one = 1, negative = -9, count;
    MPI_Comm graph;
    CHECK_CLASS(MPI_Graph_create(MPI_COMM_WORLD, size + 1, zeros, zeros, 0, &graph), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Graph_create(MPI_COMM_WORLD, 1, &negative, zeros, 0, &graph), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Graph_create(MPI_COMM_WORLD, 1, &one, NULL, 0, &graph), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Graph_create(MPI_COMM_WORLD, 1, &one, &one, 0, &graph), MPI_ERR_RANK);
    MPI_Graph_create(MPI_COMM_WORLD, size, zeros, NULL, 0, &graph);
    CHECK_CLASS(MPI_Graph_neighbors_count(graph, size, &count), MPI_ERR_RANK);
    MPI_Comm_free(&graph);

    CHECK_CLASS(make_adjacent(-1, zeros, zeros), MPI_ERR_ARG);
    CHECK_CLASS(make_adjacent(1, &size, zeros), MPI_ERR_RANK);
    CHECK_CLASS(make_adjacent(1, zeros, &negative), MPI_ERR_ARG);
    CHECK_CLASS(make_adjacent(1, zeros, MPI_WEIGHTS_EMPTY), MPI_ERR_ARG);
    CHECK_CLASS(make_edges(size, 1, zeros), MPI_ERR_RANK);
    CHECK_CLASS(make_edges(0, 1, &negative), MPI_ERR_RANK);
    CHECK_CLASS(make_edges(0, -1, zeros), MPI_ERR_ARG);
    CHECK_CLASS(make_edges(0, 1, NULL), MPI_ERR_ARG);
}

static void test_info(void) {
    char text[MPI_MAX_INFO_KEY];
    int found;
    MPI_Info info = info_with("key", "value"), environment = MPI_INFO_ENV;
    CHECK_CLASS(MPI_Info_set(info, "", "value"), MPI_ERR_INFO_KEY);
    CHECK_CLASS(MPI_Info_delete(info, "other"), MPI_ERR_INFO_NOKEY);
    CHECK_CLASS(MPI_Info_get_nthkey(info, 1, text), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Info_get_string(info, "key", &(int){-1}, text, &found), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Info_get_string(info, "key", &(int){1}, NULL, &found), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Info_free(&environment), MPI_ERR_INFO);
    CHECK_CLASS(MPI_Abi_set_fortran_info(info), MPI_ERR_ABI);
    MPI_Info_free(&info);
}

int main(void) {
    MPI_Init(NULL, NULL);
    return_errors();
    size = world_size();
    test_groups();
    test_communicators();
    test_one_rank_at_fault();
    test_intercommunicator_where_none_belongs();
    test_failing_callbacks();
    test_grids();
    test_graphs();
    test_info();

    struct model all = model_range(0, size);
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    check_and_free(comm, &all, NULL);
    MPI_Finalize();
}
