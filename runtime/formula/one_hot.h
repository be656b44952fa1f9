/* runtime/formula/one_hot.h: a product with a long one-hot vector reads one line of the other
 * factor, so a text column costs the same however many values it has. */
#ifndef HYPO_ONE_HOT_H
#define HYPO_ONE_HOT_H

#include "runtime/formula/build.h"

/* As graph_rewrite, for a MATMUL. The result is a sum that leans to the left, with a term for each
 * stretch of the vector: a MATMUL, or a MUL of 1 or 0 and a TAKE. */
NodeId rewrite_one_hot_product(const Draft *draft);

#endif
