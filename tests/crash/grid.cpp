// A C++ program that an exception ends.
#include <mpi.h>
#include <stdexcept>

namespace physics {
struct Grid {
    void relax(int steps) {
        throw std::range_error(std::to_string(steps) + " steps"); // at:throw
    }
};
} // namespace physics

int main() {
    MPI_Init(nullptr, nullptr);
    physics::Grid().relax(3);
}
