# Acting: Markov decision processes, and policies for them. A policy is any function from states to
# actions.

## A Markov decision process on finite sets. step(s, a) is a distribution of pairs (next, reward).
## `start` is a state or a distribution of states, and by default any state that is not terminal. A
## terminal state has the value 0. A discount of 1 needs terminal states.
##     distribution Walk(s, a) { slip ~ bernoulli(0.2); (if slip == 1 { s } else { clamp(s + a, 1, 4) }, -1) }
##     value_iteration(mdp(1..4, {-1, 1}, Walk, discount = 0.9, terminal = [4]))(1)
fn mdp(states, actions, step, discount, start = nil, terminal = []) {
  let (states, actions) = (_finite_set("states", states), _finite_set("actions", actions))
  if not (0 <= discount <= 1) or (discount == 1 and len(terminal) == 0) {
    error(format("mdp: discount must be from 0 to below 1, or 1 with terminal states; not {}", discount))
  }
  var ends = [false for s in states]
  for s in terminal { ends[index(states, s)] = true }
  if all(ends) { error("mdp: every state is terminal") }
  let first = if start == nil { categorical(1 - ends, states) } else if kind(start) == "distribution" { start } else {
    categorical([1], [states[index(states, start)]])
  }
  {states: states, actions: actions, step: step, discount: discount, start: first, ends: ends,
    moves: _moves(states, actions, step, ends)}
}

fn _finite_set(name, X) {
  let members = if kind(X) == "list" { set(X) } else { X }
  if not (0 < size(members) < inf) { error(format("mdp: {} must be a finite set with members, not {}", name, X)) }
  if kind(members) == "record" { domain Members = members; Members } else { members }
}

# The expected reward of each choice of state and action, and each move that is possible from one.
fn _moves(states, actions, step, ends) {
  var moves = {choice: [], to: [], chance: []}
  var rewards = zeros([size(states), size(actions)])
  for i in 1..size(states) {
    for j in if ends[i] { [] } else { 1..size(actions) } {
      let (reached, reward) = _effects(states, states[i], actions[j], step(states[i], actions[j]))
      rewards[i, j] = reward
      for (to, chance) in reached {
        moves.choice = push(moves.choice, (i - 1) * size(actions) + j)
        moves.to = push(moves.to, to)
        moves.chance = push(moves.chance, chance)
      }
    }
  }
  with(moves, rewards = rewards)
}

fn _effects(states, s, a, D) {
  fn checked(z) {
    if not _is_pair(z) { error("mdp: an outcome of step must be a pair (next, reward)") }
    if not z[1] in states { error(format("mdp: from {} the action {} leads to {}, which is no state", s, a, z[1])) }
    (index(states, z[1]), z[2])
  }
  if kind(D) != "distribution" { return ([(checked(D)[1], 1)], D[2]) }
  let rows = _replay(fn() = checked(_draw(D)))
  if rows != nil { return ([(z[1], chance) for (z, chance) in rows], sum([chance * z[2] for (z, chance) in rows])) }
  let all_states = vector(1..size(states))
  let means = expectation(D, fn(z) = push(all_states == index(states, z[1]), z[2]))
  ([(i, means[i]) for i in all_states if means[i] > 0], means[len(means)])
}

# The worth of each action in each state, if the states that follow are worth V.
fn _backup(M, V) {
  let moves = M.moves
  let later = _add_up(moves.chance * V[moves.to], moves.choice, size(M.states) * size(M.actions))
  moves.rewards + M.discount * reshape(later, shape(moves.rewards))
}

## The policies that take, in each state, the first action of greatest worth in the table q.
##     member(Greedy(1..2, {"stay", "go"}), q = [[0, 1], [1, 0]])(1)
hypothesis Greedy(states, actions) : states -> actions {
  param q in real^(size(states), size(actions))
  fn score(s) = q[index(states, s)]
}

## The optimal policy, by Bellman's update from values of 0. It stops once the policy is sure to be
## within `tolerance` of the best in every state; with a discount of 1 nothing is sure, and it stops
## when the values change less than that. It yields after each sweep. h.fit has `values`.
##     value_iteration(mdp(1..2, {"stay", "go"}, fn(s, a) = if a == "go" { (3 - s, 0) } else { (s, s) }, 0.9)).fit
algorithm value_iteration(M, tolerance = 1e-9, iterations = 1_000_000) {
  let H = Greedy(M.states, M.actions)
  let enough = if M.discount == 1 { tolerance } else { tolerance * (1 - M.discount) / (2 * M.discount) }
  var V = zeros(size(M.states))
  for sweep in 1..iterations {
    let Q = _backup(M, V)
    let change = max(abs(max(Q, axis = 2) - V))
    V = max(Q, axis = 2)
    if change < enough or change <= 1e-15 * max(abs(V)) {
      return with(H[flatten(_backup(M, V))], fit = {values: V, iterations: sweep})
    }
    yield H[flatten(Q)]
    progress("value iteration", sweep)
  }
  error(format("value_iteration: the values still change after {} sweeps", iterations))
}

## The optimal policy, by turns of working out a policy's values and acting greedily on them. It
## yields after each turn. h.fit has `values`.
##     policy_iteration(mdp(1..2, {"stay", "go"}, fn(s, a) = if a == "go" { (3 - s, 0) } else { (s, s) }, 0.9)).fit
algorithm policy_iteration(M) {
  let H = Greedy(M.states, M.actions)
  let rows = size(M.actions) * vector(0..size(M.states) - 1)
  var chosen = if M.discount < 1 { ones(size(M.states)) } else { _towards_the_end(M) }
  for turn in 1..inf {
    let V = _values(M, chosen)
    let Q = _backup(M, V)
    # An action keeps its place against one that only rounding makes better.
    let better = max(Q, axis = 2) > flatten(Q)[rows + chosen] + 1e-12 * max(abs(V))
    chosen = where(better, argmax(Q, axis = 2), chosen)
    let policy = H[flatten(Q)]
    if not any(better) { return with(policy, fit = {values: V, iterations: turn}) }
    yield policy
  }
}

# For each state, an action that may bring it nearer to a terminal one.
fn _towards_the_end(M) {
  let moves = M.moves
  var (safe, chosen) = (M.ends, ones(size(M.states)))
  while not all(safe) {
    let leads = reshape(_add_up(safe[moves.to], moves.choice, prod(shape(moves.rewards))), shape(moves.rewards))
    let fresh = max(leads, axis = 2) > 0 and not safe
    if not any(fresh) { error("from some states no terminal one can be reached, so the discount must be below 1") }
    chosen = where(fresh, argmax(leads, axis = 2), chosen)
    safe = safe or fresh
  }
  chosen
}

# The value of each state under the policy that takes the actions at these positions.
fn _values(M, chosen) {
  let (moves, n, k) = (M.moves, size(M.states), size(M.actions))
  let from = ceil(moves.choice / k)
  let taken = moves.choice == (from - 1) * k + chosen[from]
  let (from, to, weight) = (from[taken], moves.to[taken], M.discount * moves.chance[taken])
  let rewards = flatten(moves.rewards)[k * vector(0..n - 1) + chosen]
  if n <= 1000 {
    let solved = attempt(fn() = solve(eye(n) - reshape(_add_up(weight, (from - 1) * n + to, n^2), [n, n]), rewards))
    if solved.ok { return solved.value }
  } else {
    var V = rewards
    for sweep in 1..1_000_000 {
      let next = rewards + _add_up(weight * V[to], from, n)
      if max(abs(next - V)) <= 1e-15 * max(abs(next)) { return next }
      V = next
    }
  }
  error("the policy may never reach a terminal state, so its value needs a discount below 1")
}

## The expected discounted reward of a policy from the state s, or without s from the start.
##     value(fn(s) = "stay", mdp(1..2, {"stay"}, fn(s, a) = (s, s), discount = 0.9), 2)
fn value(policy, M, s = nil) {
  let chosen = [if ends { 1 } else { index(M.actions, policy(state)) } for (state, ends) in zip(vector(M.states), M.ends)]
  let V = _values(M, chosen)
  if s == nil { expectation(M.start, fn(state) = V[index(M.states, state)]) } else { V[index(M.states, s)] }
}

fn _act(M, s, a) {
  let D = M.step(s, a)
  if kind(D) == "distribution" { draw(D) } else { D }
}

# An episode is over when the discount has left less than this of a reward.
fn _horizon(M) = if M.discount == 1 { 10_000 } else { max(1, floor(log(0.001) / log(M.discount)) + 1) }

## One episode from the start, as a list of {state, action, reward, next}. It ends at a terminal
## state, or after `steps`; by default, once the discount has left less than 0.001 of a reward.
##     rollout(fn(s) = "go", mdp(1..3, {"go"}, fn(s, a) = (s + 1, 1), 0.9, start = 1, terminal = [3]))
fn rollout(policy, M, steps = _horizon(M)) {
  var episode = []
  var state = draw(M.start)
  while len(episode) < steps and not M.ends[index(M.states, state)] {
    let action = policy(state)
    if not action in M.actions { error(format("rollout: the policy takes {}, which is no action", action)) }
    let (next, reward) = _act(M, state, action)
    episode = push(episode, {state: state, action: action, reward: reward, next: next})
    state = next
  }
  episode
}

## Watkins's Q-learning, which sees the process only by acting in it. At a step that is the share p
## of the way through, it acts at random with the probability explore(p). A table entry moves by
## rate(n) at its n-th update. It yields after each episode.
##     q_learning(mdp(1..2, {"stay", "go"}, fn(s, a) = if a == "go" { (3 - s, 0) } else { (s, s) }, 0.9), steps = 5000)(1)
algorithm q_learning(M, steps = 100_000, explore = fn(p) = max(0.2, 1 - 2 * p), rate = fn(n) = 1 / n^0.6) {
  let H = Greedy(M.states, M.actions)
  var Q = zeros([size(M.states), size(M.actions)])
  var visits = Q
  var step = 0
  while step < steps {
    var s = index(M.states, draw(M.start))
    for t in 1..min(_horizon(M), steps - step) {
      step += 1
      if M.ends[s] { break }
      let a = if _uniform_noise([]) < explore(step / steps) { _any_position(size(M.actions)) } else { argmax(Q[s]) }
      let (state, reward) = _act(M, M.states[s], M.actions[a])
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
##     let M = mdp(1..2, {"stay", "go"}, fn(s, a) = if a == "go" { (3 - s, 0) } else { (s, s) }, 0.5)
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
  let S = examples([move.state for move in episode], [move.action for move in episode], h.domain, h.labels)
  for side in [1, -1] {
    let part = relu(side * weights)
    if any(part > 0) { g += side * sum(part) * gradient(h, cross_entropy, weighted(S, part)) }
  }
  g
}
