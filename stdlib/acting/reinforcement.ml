# Learning to act in a Markov decision process that is seen only by acting in it. See acting.ml.

fn _take_action(M, s, a) {
  let D = M.step(s, a)
  if kind(D) == "distribution" { draw(D) } else { D }
}

# An episode is over when the discount has left less than this of a reward.
fn _horizon(M) {
  if M.discount == 1 { 10_000 } else { max(1, floor(log(0.001) / log(M.discount)) + 1) }
}

## One episode from the start, as a list of {state, action, reward, next}. It ends at a terminal
## state, or after `steps`; by default, once the discount has left less than 0.001 of a reward.
##     let M = mdp(1..3, {"go"}, fn(s, a) = (s + 1, 1), 0.9, start = 1, terminal = [3])
##     rollout(fn(s) = "go", M)
fn rollout(policy, M, steps = _horizon(M)) {
  var episode = []
  var state = draw(M.start)
  while len(episode) < steps and not M.ends[index(M.states, state)] {
    let action = policy(state)
    if not action in M.actions {
      error(format("rollout: the policy takes {}, which is no action", action))
    }
    let (next, reward) = _take_action(M, state, action)
    episode = push(episode, {state: state, action: action, reward: reward, next: next})
    state = next
  }
  episode
}

## Watkins's Q-learning, which sees the process only by acting in it. At a step that is the share p
## of the way through, it acts at random with the probability explore(p). A table entry moves by
## rate(n) at its n-th update. It yields after each episode.
##     fn step(s, a) = if a == "go" { (3 - s, 0) } else { (s, s) }
##     q_learning(mdp(1..2, {"stay", "go"}, step, discount = 0.9), steps = 5000)(1)
algorithm q_learning(M, steps = 100_000, explore = fn(p) = max(0.2, 1 - 2 * p),
  rate = fn(n) = 1 / n^0.6) {
  let H = Greedy(M.states, M.actions)
  var Q = zeros([size(M.states), size(M.actions)])
  var visits = Q
  var step = 0
  while step < steps {
    var s = index(M.states, draw(M.start))
    for t in 1..min(_horizon(M), steps - step) {
      step += 1
      if M.ends[s] { break }
      let explores = _uniform_noise([]) < explore(step / steps)
      let a = if explores { _any_position(size(M.actions)) } else { argmax(Q[s]) }
      let (state, reward) = _take_action(M, M.states[s], M.actions[a])
      let next = index(M.states, state)
      visits[s, a] += 1
      Q[s, a] += rate(visits[s, a]) * (reward + M.discount * max(Q[next]) - Q[s, a])
      s = next
    }
    yield H[flatten(Q)]
    progress("Q-learning", step, steps)
  }
  with(H[flatten(Q)], fit = {steps: step})
}

## Williams's REINFORCE for a class from states to actions with scores. It acts by their softmax,
## and after each episode makes the actions likelier that did better than their state usually does.
## It yields after each episode, and the result acts greedily.
##     fn step(s, a) = if a == "go" { (3 - s, 0) } else { (s, s) }
##     let M = mdp(1..2, {"stay", "go"}, step, discount = 0.5)
##     reinforce(Greedy(M.states, M.actions), M, episodes = 100)
algorithm reinforce(H, M, episodes = 1000, rate = 0.05) {
  var w = initial(H)
  var (usual, visits, scale) = (zeros(size(M.states)), zeros(size(M.states)), 0)
  for number in 1..episodes {
    let h = H[w]
    let episode = rollout(fn(s) = h.labels[_pick(probabilities(h, s))], M)
    let states = [index(M.states, move.state) for move in episode]
    let discounts = M.discount^vector(0..len(episode) - 1)
    let gains = reverse(cumsum(reverse(discounts * [move.reward for move in episode])))
    let leads = gains - discounts * usual[states]
    visits = 0.99 * visits + _add_up(discounts, states, len(usual))
    usual += _add_up(leads, states, len(usual)) / max(visits, 1e-9)
    let g = _signed_gradient(h, episode, leads)
    scale += (mean(g^2) - scale) / min(number, 200)
    if scale > 0 { w = project(H, w - rate * g / sqrt(scale)) }
    yield H[w]
    progress("REINFORCE", number, episodes)
  }
  with(H[w], fit = {episodes: episodes})
}

# The gradient of the sum over an episode of weight * -log p(action | state).
fn _signed_gradient(h, episode, weights) {
  var g = zeros_like(params(h))
  if len(episode) == 0 { return g }
  let (states, actions) = ([move.state for move in episode], [move.action for move in episode])
  let S = examples(states, actions, h.domain, h.labels)
  for side in [1, -1] {
    let part = relu(side * weights)
    if any(part > 0) { g += side * sum(part) * gradient(h, cross_entropy, weighted(S, part)) }
  }
  g
}
