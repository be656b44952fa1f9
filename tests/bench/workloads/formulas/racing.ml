# What the formulas' scripts share.
import "../timing.ml"

## Times `count` evaluations of the risk and its gradient. The quality depends on all of both.
fn race(H, L) {
  let S = examples(array("X"), array("y"))
  let h = H[array("w")]
  report(
    fn() = [risk_and_gradient(h, L, S) for turn in 1..count][count],
    fn(both) = both[1] + dot(both[2], array("direction")),
  )
}
