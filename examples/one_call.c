/* Pools a 2x4 image in one call, on the best OpenCL device. */
#include <clpool/clpool.h>
#include <stdio.h>

int main(void)
{
    const float input[2][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
    float output[2];
    clpool_problem problem = {.struct_size = sizeof problem};
    clpool_error error;
    if (clpool_problem_parse("avg_pool type=f32 shape=1x2x4x1 kernel=2x2", &problem, &error) ||
        clpool_run(NULL, &problem, input, output, NULL, &error) ||
        clpool_verify(&problem, input, output, NULL, NULL, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%g %g\n", output[0], output[1]); /* 3.5 5.5 */
    return 0;
}
