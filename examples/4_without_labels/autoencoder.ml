# An autoencoder finds a latent variable by squeezing each point through a narrow code.
#
# One network encodes a point of the plane as a single number, and another decodes it. Together they
# are trained to give the point back, so the code must keep what matters most. With linear maps the
# best that can be done is PCA, a straight line. With hidden layers the line can bend.

distribution Arch {
  t ~ uniform(-2, 2)    # the latent variable
  noise ~ normal([0, 0], 0.05)
  [sin(t), cos(t)] + noise
}

hypothesis Autoencoder : real^2 -> real^2 {
  fn encode(x) = x |> dense(8, tanh) |> dense(1)
  fn decode(z) = z |> dense(8, tanh) |> dense(2)
  fn predict(x) = decode(encode(x))
}

let (train, test) = (sample(Arch, 200), sample(Arch, 200))
let h = erm(Autoencoder, reconstruction, train, l2 = 0.00001, iterations = 100, restarts = 1)
let line = pca(1, train)

let curved = risk(h, reconstruction, test)
let straight = risk(fn(x) = line.decode(line(x)), reconstruction, test)
print("The mean squared distance between a new point and what its code gives back:")
print(format("  {:.4f} by PCA, and {:.4f} by the autoencoder.", straight, curved))
print("The arch itself would leave about 0.05^2 = 0.0025, the noise across it.")
plot(test, transform(h, test), names = ["points", "decoded"], to_scale = true,
  title = "Two coordinates from one")

# Along the arch cos(t) has the variance 0.199, which a straight line loses.
assert(straight > 0.14 and curved < 0.01)
