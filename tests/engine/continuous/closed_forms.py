"""Random continuous models with a closed form. Each kind returns a document, its optimum, and its evidence."""

import math

import numpy as np
from scipy import integrate, special, stats

PHI, phi = special.ndtr, stats.norm.pdf


def gain(mean, sd):
    """E max(X, 0) for a normal X."""
    return mean * PHI(mean / sd) + sd * phi(mean / sd)


def place(random):
    """A centre and a scale from 1e-6 to 1e9."""
    scale = 10 ** random.uniform(-6, 9)
    return scale * random.uniform(-50, 50), scale


def document(chance, utility, observes=None):
    content = {"chance": {name: {"distribution": text} for name, text in chance.items()}}
    content["utilities"] = {"u": {"value": utility}}
    if observes is not None:
        content["decisions"] = {"go": {"options": ["no", "yes"], "observes": observes}}
    return content


def measured_normal(random):
    mean, sd = place(random)
    noise, limit = sd * 10 ** random.uniform(-2, 0.7), mean + sd * random.uniform(-2, 2)
    chance = {"x": f"normal({mean}, {sd})", "y": f"normal(x, {noise})"}
    return document(chance, f"go * (x - {limit})", ["y"]), gain(mean - limit, sd**2 / math.hypot(sd, noise)), {}


def normal_chain(random):
    mean, sd = place(random)
    steps = sd * 10 ** random.uniform(-1.5, 0.5, 2)
    total = math.hypot(sd, *steps)
    limit = mean + total * random.uniform(-2, 3)
    chance = {"x": f"normal({mean}, {sd})", "y": f"normal(x, {steps[0]})", "z": f"normal(y, {steps[1]})"}
    return document(chance, f"max(z - {limit}, 0)"), gain(mean - limit, total), {}


def given_reading(random):
    mean, sd = place(random)
    noise = sd * 10 ** random.uniform(-3, 0.5)
    reading = mean + math.hypot(sd, noise) * random.uniform(-4, 4)
    weight = sd**2 / (sd**2 + noise**2)
    after, spread = mean + weight * (reading - mean), noise * math.sqrt(weight)
    limit = after + spread * random.uniform(-2, 2)
    chance = {"x": f"normal({mean}, {sd})", "y": f"normal(x, {noise})"}
    return document(chance, f"max(x - {limit}, 0)"), gain(after - limit, spread), {"y": reading}


def beta_binomial(random):
    a, b = 10 ** random.uniform(-0.4, 1.7, 2)
    trials, limit, stake = int(random.integers(1, 30)), a / (a + b) * random.uniform(0.7, 1.1), place(random)[1]
    content = document({"rate": f"beta({a}, {b})"}, f"go * {stake} * (rate - {limit})", ["hits"])
    content["chance"]["hits"] = {"states": {"from": 0, "to": trials}, "distribution": f"binomial({trials}, rate)"}
    hits = np.arange(trials + 1)
    gains = np.maximum((a + hits) / (a + b + trials) - limit, 0)
    return content, stake * stats.betabinom.pmf(hits, trials, a, b) @ gains, {}


def far_tail(random):
    mean, sd = place(random)
    score = random.uniform(2, 6)
    utility = f"-1e9 * (x > {mean + score * sd}) + (x - {mean}) / {sd}"
    return document({"x": f"normal({mean}, {sd})"}, utility), -1e9 * PHI(-score), {}


def load_over_strength(random):
    mean, sd = place(random)
    other, score = sd * random.choice([1, random.uniform(0.1, 3)]), random.choice([0, random.uniform(0, 5)])
    chance = {"x": f"normal({mean}, {sd})", "y": f"normal({mean + score * math.hypot(sd, other)}, {other})"}
    return document(chance, "-1000 * (x > y)"), -1000 * PHI(-score), {}


def lognormal_call(random):
    mu, sigma = math.log(place(random)[1]), random.uniform(0.1, 2)
    score = random.uniform(-1, 3)
    strike = math.exp(mu + sigma * score)
    worth = math.exp(mu + sigma**2 / 2) * PHI(sigma - score) - strike * PHI(-score)
    return document({"x": f"lognormal({mu}, {sigma})"}, f"max(x - {strike}, 0)"), worth, {}


def screening(random):
    centre, sd = place(random)
    share, gap, harm = 10 ** random.uniform(-4, -0.3), random.uniform(0.5, 5), 10 ** random.uniform(-3, 0.5)
    content = document({"x": f"normal({centre} + {gap * sd} * sick, {sd})"}, f"go * (1 if sick else -{harm})", ["x"])
    content["chance"]["sick"] = {"states": ["no", "yes"], "table": [1 - share, share]}
    cut = gap / 2 + math.log((1 - share) * harm / share) / gap
    return content, share * PHI(gap - cut) - (1 - share) * harm * PHI(-cut), {}


def sum_of_many(random, shape="max({total} - {limit}, 0)", scores=(-2, 2)):
    scale = place(random)[1]
    sds = scale * random.uniform(0.3, 1, random.integers(3, 9))
    total, score = math.hypot(*sds), random.uniform(*scores)
    chance = {f"x{number}": f"normal(0, {sd})" for number, sd in enumerate(sds)}
    content = document(chance, shape.format(total=" + ".join(chance), limit=score * total))
    return content, gain(-score * total, total) if "max" in shape else -PHI(-score), {}


def one_of_many_measured(random):
    mean, scale = place(random)
    sds, noise = scale * random.uniform(0.3, 1, random.integers(3, 7)), scale * 10 ** random.uniform(-2, 0.3)
    chance = {f"x{number}": f"normal({mean}, {sd})" for number, sd in enumerate(sds)}
    spread = sds[0] ** 2 / math.hypot(sds[0], noise)
    lead = spread * random.uniform(-2.5, 2)
    utility = f"go * ({' + '.join(chance)} - {mean * len(sds) - lead})"
    return document(chance | {"y": f"normal(x0, {noise})"}, utility, ["y"]), gain(lead, spread), {}


def one_of_many_seen(random):
    scale = place(random)[1]
    sds = scale * random.uniform(0.3, 1, random.integers(3, 7))
    total, score = math.hypot(*sds), random.uniform(-1, 3)
    chance = {f"x{number}": f"normal(0, {sd})" for number, sd in enumerate(sds)}
    utility = f"go * x0 / {sds[0]} - 10 * ({' + '.join(chance)} > {score * total})"
    return document(chance, utility, ["x0"]), gain(0, 1) - 10 * PHI(-score), {}


def tail_of_many(random):
    return sum_of_many(random, "-({total} > {limit})", (0, 5.5))


def tail_of_gammas(random):
    shapes, scale = random.uniform(0.5, 5, random.integers(3, 6)), place(random)[1]
    chance = {f"x{number}": f"gamma({shape}, {scale})" for number, shape in enumerate(shapes)}
    beyond = 10 ** random.uniform(-7, -0.3)
    limit = scale * special.gammainccinv(shapes.sum(), beyond)
    return document(chance, f"-({' + '.join(chance)} > {limit})"), -beyond, {}


def squared_gamma(random):
    shape, scale = 10 ** random.uniform(-0.7, 1.5), place(random)[1]
    return document({"x": f"gamma({shape}, {scale})"}, "x ** 2"), shape * (shape + 1) * scale**2, {}


KINDS = [
    measured_normal,
    normal_chain,
    given_reading,
    beta_binomial,
    far_tail,
    load_over_strength,
    lognormal_call,
    screening,
    sum_of_many,
    tail_of_many,
    tail_of_gammas,
    squared_gamma,
    one_of_many_measured,
    one_of_many_seen,
]


def capped_loss(random):
    """One of several forecasts is measured, under a cap on the chance of a loss. It also returns that requirement."""
    sds, noise = random.uniform(0.3, 1, random.integers(3, 7)), 10 ** random.uniform(-1, 0)
    lead = math.hypot(*sds) * random.uniform(0, 0.6)
    spread = sds[0] ** 2 / math.hypot(sds[0], noise)  # of the mean total, given the reading
    rest = math.sqrt(math.hypot(*sds) ** 2 - spread**2)
    cut = max(-lead / spread, -2) + random.uniform(0.2, 2)
    cap, _ = integrate.quad(lambda score: phi(score) * PHI(-(lead + spread * score) / rest), cut, 10)
    chance = {f"x{number}": f"normal(0, {sd})" for number, sd in enumerate(sds)}
    content = document(chance | {"y": f"normal(x0, {noise})"}, f"go * ({' + '.join(chance)} + {lead})", ["y"])
    return content, lead * PHI(-cut) + spread * phi(cut), f"P(total < 0) <= {cap}"
