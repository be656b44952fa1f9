# What the rows of library.py work on, and their stopwatch. The names are those of its Inputs.
import "timing.ml"

let (v, u, k, A, P) = (array("v"), array("u"), array("k") + 1, array("A"), array("P"))
let (r, b, y) = (A[1], P[1], (A[:, 1] > 0) + 0)
let S = examples(A, y)
let h = Linear(real^len(r), {0, 1})[push(r, 1)]
let names = if count <= 10_000 { [format("w{}", i) for i in k] } else { [] }
let file = args[1] + "/hypo"
let few = k[1..min(count, 2_000)]
let model = Linear(real^(count - 1), real)[v]
save(model, file)

fn checksum(answer) {
  if kind(answer) == "text" { return len(answer) }
  let sizes = abs(flatten(answer))
  sizes @ sqrt(vector(1..len(sizes)))
}

## Prints the least time of one work(), in runs of at least 10 ms, and the checksum of what it gives.
fn race(work) {
  let answer = work()
  var (calls, runs, best) = (1, 0, inf)
  while runs < 5 {
    let start = clock()
    for _ in 1..calls { work() }
    let seconds = clock() - start
    if seconds < 0.01 { calls *= 2 } else { runs += 1; best = min(best, seconds / calls) }
  }
  print(best, checksum(answer))
}
