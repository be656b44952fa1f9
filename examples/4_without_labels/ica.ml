# Independent components undo a mixing that principal components cannot.
#
# Two microphones each hear a different mixture of two sources. PCA makes the signals uncorrelated,
# but once they are scaled to one variance, every rotation of them is uncorrelated too. ICA picks
# the rotation that makes them independent, by making each as far from normal as it can. This
# recovers the sources up to order, sign and scale, provided that at most one of them is normal.

let times = linspace(0, 20, 2000)
let hum = sin(2 * pi * times)
let saw = 3 * (times * sqrt(0.4) % 1 - 0.5)
let mixing = [[1, 0.9], [0.4, 1]]
let heard = examples([mixing @ [a, b] for (a, b) in zip(hum, saw)])

fn signals(h) = transpose(predict(h, heard))
fn likeness(source, found) = max([abs(correlation(source, signal)) for signal in found])

let microphones = transpose(heard.x)
let (principal, independent) = (signals(pca(2, heard)), signals(ica(2, heard)))
print("The correlation of each source with the signal that is most like it:")
fn row(name, found) = {signals: name, hum: likeness(hum, found), saw: likeness(saw, found)}
print(table([row("microphones", microphones), row("PCA", principal), row("ICA", independent)], 3))

let stacked = concat(microphones, independent)[:, 1..400] + [[15], [10], [5], [0]]
plot(stacked[1], stacked[2], stacked[3], stacked[4],
  names = ["microphone 1", "microphone 2", "component 1", "component 2"], x = "time", y = "",
  title = "Two mixtures, and below them the sources that ICA finds")

assert(likeness(hum, independent) > 0.99 and likeness(saw, independent) > 0.99)
assert(likeness(hum, principal) < 0.9)
