# Generative classifiers: they model the pair (x, y), and predict by Bayes's rule.

## Naive Bayes: given the label, the parts of x are independent. A number is normal, and a text has
## its share in the sample, after one more count for each. h.joint() is the distribution of (x, y).
##     naive_bayes(dataset("iris")).means
algorithm naive_bayes(S) {
  let by = _moments_by_label("naive_bayes", S)
  let levels = _feature_levels(S.domain)
  let totals = _column(by.totals)
  let spreads = _add_up(by.weigh(by.gaps^2), by.labels, len(totals)) / where(totals > 0, totals, 1)
  member(NaiveBayes(S.domain, S.labels), priors = by.totals / sum(totals),
    means = where(levels > 0, (totals * by.means + 1) / max(totals + levels, 1e-300), by.means),
    variances = spreads + 1e-9 * _total_variances(by, by.totals @ spreads / sum(totals)))
}

# For each feature, the size of the set of texts that it codes; 0 for a number.
fn _feature_levels(X) {
  flatten([if coded { size(part) * ones(size(part)) } else { [0] } for (_, part, coded) in _cell_sets(X)])
}

## The classifiers that `naive_bayes` chooses from. For a one-hot feature, `means` is its probability.
##     size(NaiveBayes(real^2, {"a", "b"}))
hypothesis NaiveBayes(X, Y) : X -> Y {
  let parts = _cell_sets(X)
  let ends = _feature_ends(parts)
  let texts = _feature_levels(X) > 0
  param priors in simplex(size(Y))
  param means in real^(size(Y), dim(X))
  param variances in positive^(size(Y), dim(X))

  fn score(x) {
    let v = features(X, x)
    let normals = sum((v - means)^2 * where(texts, 0, 0.5 / variances), axis = 2) + log(variances) @ (0.5 - texts / 2)
    log(priors) - normals + (if any(texts) { log(where(texts, means, 1)) @ v } else { 0 })
  }

  fn joint() {
    fn cell(k, i) {
      let (_, part, coded) = parts[i]
      let last = ends[i]
      if coded { categorical(means[k, last - size(part) + 1..last]) }
        else { normal(means[k, last], sqrt(variances[k, last])) }
    }
    distribution Mixed(k) { _point(X, [draw(cell(k, i)) for i in 1..len(parts)]) }
    fn given_label(k) {
      if any(texts) { Mixed(k) } else if len(parts) == 1 { cell(k, 1) } else { normal(means[k], sqrt(variances[k])) }
    }
    _joint_distribution(Y, priors, given_label)
  }
}

fn _joint_distribution(Y, priors, given_label) {
  distribution Joint {
    k ~ categorical(priors)
    x ~ given_label(k)
    (x, Y[k])
  }
  Joint
}

## Linear discriminant analysis: given the label, the features are normal, with a mean for each label
## and one covariance for all. h.joint() is the distribution of (features, y).
##     lda(dataset("iris")).covariance
algorithm lda(S) {
  let by = _moments_by_label("lda", S)
  let priors = by.totals / sum(by.totals)
  let pooled = transpose(by.gaps) @ by.weigh(by.gaps) / sum(by.totals)
  let scales = sqrt(_total_variances(by, diag(pooled)))
  # The floor, in each feature's own scale, keeps collinear and constant features harmless.
  let scaled = pooled / outer(scales, scales) + 1e-10 * eye(len(scales))
  let centre = priors @ by.means
  let w = transpose(solve(scaled, transpose((by.means - centre) / scales))) / scales
  member(Discriminant(S.domain, S.labels), priors = priors, means = by.means,
    covariance = scaled * outer(scales, scales), w = w)
}

## The classifiers that `lda` chooses from. w is the centred means times the inverse covariance.
##     size(Discriminant(real^2, {"a", "b"}))
hypothesis Discriminant(X, Y) : X -> Y {
  param priors in simplex(size(Y))
  param means in real^(size(Y), dim(X))
  param covariance in real^(dim(X), dim(X))
  param w in real^(size(Y), dim(X))

  fn score(x) {
    let centre = priors @ means
    w @ (features(X, x) - centre) - sum(w * (means - centre), axis = 2) / 2 + log(priors)
  }

  fn joint() = _joint_distribution(Y, priors, fn(k) = _normal_on(X, means[k], covariance))
}

# Each example's label by position, and its gap from that label's mean; each label's weight and mean.
fn _moments_by_label(name, S) {
  let rows = _rows(S, labelled = true)
  let labels = _label_positions(name, S)
  let weights = S.weights
  fn weigh(matrix) = if all(weights == 1) { matrix } else { _column(weights) * matrix }
  let totals = _add_up(weights, labels, size(S.labels))
  # Measured from the first row, a constant column is exactly 0 and a large offset costs no digits.
  let shifted = rows - rows[1]
  let means = _add_up(weigh(shifted), labels, len(totals)) / _column(where(totals > 0, totals, 1))
  {labels: labels, totals: totals, means: rows[1] + means, gaps: shifted - means[labels], weigh: weigh}
}

fn _label_positions(name, S) {
  if S.labels == nil or size(S.labels) == inf {
    error(format("{} needs a finite set of labels, not {}", name, S.labels) +
      "\nnote: declare them, as in read(path, label = \"y\", labels = 0..9)")
  }
  _label_places(S.labels, S)
}

# The variance of each feature over all labels, from that within them; 1 for a constant feature.
fn _total_variances(by, within) {
  let shares = by.totals / sum(by.totals)
  let gaps = by.means - by.means[argmax(shares)]
  let variances = within + shares @ (gaps - shares @ gaps)^2
  where(variances > 0, variances, 1)
}
