# Hierarchical clustering joins the two nearest clusters until one is left.
#
# The result is a tree, and a cut through it gives any number of clusters. All depends on what
# "nearest" means. Single linkage takes the closest pair of points, so it follows chains of any
# shape. Complete linkage takes the farthest pair, so it prefers compact clusters.

# Two rings around one centre. Neighbours on a ring are less than 1 apart; the rings, more than 1.5.
fn ring(radius, n) = [radius * [cos(2 * pi * i / n), sin(2 * pi * i / n)] for i in 1..n]
let points = concat(ring(1, 10), ring(3, 30)) + draw(uniform(-0.1, 0.1), [40, 2])
let rings = concat(ones(10), 2 * ones(30))
let S = examples(points)

let methods = ["single", "average", "complete"]
let agreement = [adjusted_rand(cut(linkage(S, method), 2), rings) for method in methods]
print("How well two clusters agree with the rings (1 is wholly, and 0 is chance):")
print(table([
  {linkage: method, agreement: a} for (method, a) in zip(methods, agreement)
], digits = 2))

let chains = linkage(S, "single")
print(format("Single linkage merges last at the distance {:.2f}, and before that at {:.2f}.",
  chains.heights[39], chains.heights[38]))
plot(chains, title = "The tree of single linkage")
plot(examples(points, cut(chains, 2)), to_scale = true, title = "Its two clusters")

assert(agreement[1] == 1 and agreement[3] < 0.3)
assert(chains.heights[38] < 1 and chains.heights[39] > 1.5)
