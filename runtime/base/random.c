/* runtime/base/random.c: the normal draw. */
#include "runtime/base/random.h"

#include <math.h>

/* Box and Muller 1958. */
double random_normal(Random *random)
{
    double radius = sqrt(-2 * log(random_uniform(random)));
    return radius * cos(2 * M_PI * random_uniform(random));
}
