# Data in many dimensions may lie on a curved manifold of few.
#
# A sheet is rolled up in space. Points on neighbouring turns are near in space but far apart on the
# sheet, so no linear projection can flatten it. Isomap joins each point to its nearest neighbours,
# measures distances by the shortest paths in that graph, and finds a flat map with those distances.

distribution Roll {
  angle ~ uniform(1.5 * pi, 4.5 * pi)
  height ~ uniform(0, 15)
  # The label is the length along the spiral, which no algorithm below sees.
  let length = (angle * sqrt(1 + angle^2) + log(angle + sqrt(1 + angle^2))) / 2
  ([angle * cos(angle), angle * sin(angle), height], length)
}

let S = sample(Roll, 1200)
let flat = isomap(2, S, neighbours = 10)
let projected = predict(pca(2, S), S)

fn likeness(places) = max([abs(correlation(coordinate, S.y)) for coordinate in transpose(places)])

print(format("The points have 3 coordinates, but their neighbours show {:.1f} dimensions.",
  intrinsic_dim(S)))
print(format("The length along the sheet has the correlation {:.3f} with a coordinate",
  likeness(flat)))
print(format("of Isomap, and at best {:.3f} with one of PCA.", likeness(projected)))
plot(S, to_scale = true, title = "The roll from above, shaded by the length along it")
plot(examples(flat, S.y), to_scale = true, title = "The same points, unrolled by Isomap")

assert(round(intrinsic_dim(S)) == 2)
assert(likeness(flat) > 0.99 and likeness(projected) < 0.6)
