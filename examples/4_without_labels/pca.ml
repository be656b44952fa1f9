# Principal components are the directions that lose least when the data are projected onto them.
#
# Take the class of projections onto a line, and let the loss be the squared distance between a
# point and its projection. The best line runs through the mean, along the eigenvector of the
# covariance with the largest eigenvalue, and its risk is the sum of the other eigenvalues. So a
# search of the class and an eigenvalue problem give the same answer.

let (along, across) = ([0.8, 0.6], [-0.6, 0.8])

distribution Cigar {
  a ~ normal(0, 2)
  b ~ normal(0, 0.5)
  [3, 1] + a * along + b * across
}

hypothesis Projection : real^2 -> real^2 {
  param angle in real
  bias centre in real^2
  fn direction() = [cos(angle), sin(angle)]
  fn predict(x) = centre + dot(x - centre, direction()) * direction()
}

let m = 300
let S = sample(Cigar, m)
let searched = erm(Projection, reconstruction, S)
let axes = pca(2, S)

print(format("The variances along the axes are {:.3f} and {:.3f}; in truth, 4 and 0.25.",
  axes.variances[1], axes.variances[2]))
print(format("The first axis has the slope {:.4f}, and so has the best line: {:.4f}.",
  axes.components[1, 2] / axes.components[1, 1], tan(searched.angle)))
print(format("One number for each point, in place of two, keeps {:.1%} of the variance.",
  axes.variances[1] / sum(axes.variances)))
plot(S, transform(searched, S), names = ["points", "their projections"], to_scale = true,
  title = "The first principal axis")

assert_close(abs(dot(searched.direction(), axes.components[1])), 1)
assert_close(risk(searched, reconstruction, S), axes.variances[2] * (m - 1) / m)
assert(abs(dot(axes.components[1], along)) > 0.99)
