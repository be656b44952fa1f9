# Layers, for the body of a network or the `fn`s of any class.

## A matrix of random starting weights, scaled so that signals neither grow nor fade from layer to
## layer (Glorot and Bengio 2010).
##     glorot(2, 3)
fn glorot(rows, columns) {
  let reach = sqrt(6 / (rows + columns))
  draw(uniform(-reach, reach), [rows, columns])
}

## activation(W @ x + b), on all the numbers of x. A `mask` of 0s and 1s in the shape of W makes
## the layer sparse: a weight where it is 0 starts at 0 and is never used.
##     network Net : real^2 -> real { input |> dense(8, relu) |> dense(1) }
layer dense(x, units, activation = identity, offset = true, mask = nil) {
  let inputs = flatten(x + 0)
  let size = [units, len(inputs)]
  if mask != nil and not same(shape(mask), size) {
    error(format("dense: the mask must have the shape {} of the weights, not {}", size, shape(mask)))
  }
  param W in real^size = glorot(units, size[2]) * (if mask == nil { 1 } else { mask })
  let sums = (if mask == nil { W } else { W * mask }) @ inputs
  if not offset { return activation(sums) }
  bias b in real^units
  activation(sums + b)
}

## Slides `filters` windows of size x size over an image of height x width, with channels last if
## it has any. There is no padding, so each side shrinks by size - 1. The filters are the channels
## of the result.
##     network Net : real^(8, 8) -> real { input |> conv(4, 3, relu) |> dense(1) }
layer conv(x, filters, size, activation = identity) {
  let (height, width, channels) = _image_shape("conv", x, size)
  let window = size^2 * channels
  param W in real^(filters, size, size, channels) = reshape(glorot(filters, window), [filters, size, size, channels])
  bias b in real^filters
  let places = reshape(vector(0..height * width * channels - 1), [height, width, channels])
  let corners = flatten(places[1..height - size + 1, 1..width - size + 1, 1])
  let patches = flatten(x)[reshape(corners, [len(corners), 1]) + flatten(places[1..size, 1..size]) + 1]
  let sums = patches @ transpose(reshape(W, [filters, window])) + b
  reshape(activation(sums), [height - size + 1, width - size + 1, filters])
}

## The largest number in each block of size x size of an image, channel by channel. Rows and columns
## that do not fill a block are dropped.
##     max_pool([[1, 2, 5, 0], [3, 4, 0, 0]], 2)
layer max_pool(x, size) {
  let (height, width, channels) = _image_shape("max_pool", x, size)
  let (rows, columns) = floor([height, width] / size)
  let blocks = reshape(x[1..rows * size, 1..columns * size], [rows, size, columns, size, channels])
  let pooled = max(max(blocks, axis = 2), axis = 3)
  if len(shape(x)) == 2 { reshape(pooled, [rows, columns]) } else { pooled }
}

fn _image_shape(name, x, size) {
  let dims = shape(x)
  if not (2 <= len(dims) <= 3) {
    error(format("{}: x must be height x width, or height x width x channels, not of shape {}", name, dims))
  }
  if not (size in 1..min(dims[1..2])) {
    error(format("{}: a window of size {} does not fit an image of {} x {}", name, size, dims[1], dims[2]))
  }
  (dims[1], dims[2], prod(dims[3..len(dims)]))
}

## Reads the rows of xs in order into a state of `units` numbers, and gives the last state. Each
## step is activation(W @ row + U @ state + b), from a state of zeros.
##     network Net : real^(5, 2) -> real { input |> recurrent(8) |> dense(1) }
layer recurrent(xs, units, activation = tanh) {
  let width = len(flatten(xs[1]))
  param W in real^(units, width) = glorot(units, width)
  param U in real^(units, units) = glorot(units, units)
  bias b in real^units
  var state = zeros(units)
  for row in xs { state = activation(W @ flatten(row) + U @ state + b) }
  state
}

## Gives the numbers of x mean 0 and variance 1, then a learned gain and offset for each.
##     network Net : real^4 -> real { input |> dense(8) |> layer_norm() |> dense(1) }
layer layer_norm(x) {
  bias gain in real^shape(x) = 1
  bias b in real^shape(x)
  let centred = x - mean(x)
  gain * centred / sqrt(mean(centred^2) + 1e-5) + b
}

## In a gradient, sets each number of x to 0 with probability `rate` and scales up the rest. In
## risks and predictions it does nothing.
##     network Net : real^4 -> real { input |> dense(8, relu) |> dropout(0.2) |> dense(1) }
layer dropout(x, rate) {
  if not (0 <= rate < 1) { error(format("dropout: rate must be from 0 to below 1, not {}", rate)) }
  if training() { x * (draw(uniform(0, 1), shape(x)) >= rate) / (1 - rate) } else { x }
}
