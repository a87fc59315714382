"""Sampled posteriors, against the whole joint table."""

import numpy as np
import pytest
from pytest import approx

import influence
from influence import LimitError
from tests.benchmarks import families
from tests.reference import Joint, random_diagram, random_evidence

TOO_LITTLE_TIME = {"time_limit": 1e-9}


@pytest.fixture(autouse=True)
def more_samples(monkeypatch):
    """Enough for several chunks, although the limit leaves no time."""
    monkeypatch.setattr("influence.engine.sampling.sampler.FEWEST_HISTORIES", 6000)
    monkeypatch.setattr("influence.engine.sampling.sampler.CHUNK", 2000)


def test_the_standard_errors_are_true():
    scores = []
    for seed in range(80):
        document = random_diagram(seed, decisions=0, chance=7)
        evidence = random_evidence(document, seed)
        joint = Joint(document, **evidence)
        if joint.evidence_probability() < 0.1 or not any(len(states) > 1 for states in joint.states.values()):
            continue
        answer = influence.query(influence.from_dict(document), joint=True, **evidence, **TOO_LITTLE_TIME).to_dict()
        if not (errors := answer["errors"]):
            continue
        posterior = joint.probability / joint.probability.sum()
        slack = 1e-9 + 5 * errors["evidence_probability"]
        assert answer["evidence_probability"] == approx(joint.evidence_probability(), abs=slack)
        table = joint.spread(answer["joint"]["table"], answer["joint"]["nodes"])
        assert table == approx(posterior, abs=1e-9 + 6 * np.max(errors["joint"]))
        assert not table[posterior == 0].any()
        for name, found in answer["posteriors"].items():
            truth = posterior.sum(joint.axes(set(joint.names) - {name})).flat[0]
            if 0.01 < truth < 0.99:
                scores.append((found["s0"] - truth) / errors["posteriors"][name]["s0"])
    assert len(scores) > 80
    assert np.std(scores) == approx(1, abs=0.25)
    assert np.abs(scores).max() < 4.5


def test_a_node_with_many_states():
    table = np.random.default_rng(0).dirichlet(np.ones(300), 2)
    table[:, [0, 150, 299]] = 0
    table /= table.sum(1, keepdims=True)
    builder = influence.Builder().chance("a", [0, 1], table=[0.3, 0.7])
    beliefs = influence.query(builder.chance("b", range(300), parents=["a"], table=table).build(), **TOO_LITTLE_TIME)
    assert beliefs.arrays["b"].cumsum() == approx((np.array([0.3, 0.7]) @ table).cumsum(), abs=0.025)
    assert not beliefs.arrays["b"][[0, 150, 299]].any()


def test_a_sampled_answer_says_so_and_what_cannot_be_sampled_is_refused():
    document, given = families.belief_network(30, 8, 2, 2)
    model = influence.from_dict(document)
    text = str(influence.query(model, given=given, **TOO_LITTLE_TIME))
    assert "estimates from 6,000 samples" in text and "Standard error" in text
    with pytest.raises(LimitError, match="an exact answer would need"):
        influence.query(model, given=given, exact=True, **TOO_LITTLE_TIME)
    with pytest.raises(LimitError, match="leave out explain"):
        influence.query(model, given=given, explain=True, **TOO_LITTLE_TIME)
    builder = influence.Builder().chance("a", [0, 1], table=[1 - 1e-9, 1e-9])
    rare = builder.chance("b", [0, 1], parents=["a"], table=np.eye(2)).build()
    beliefs = influence.query(rare, given={"b": 1}, **TOO_LITTLE_TIME)
    assert beliefs.errors and beliefs.arrays["a"][1] == 1 and beliefs.evidence_probability == approx(1e-9)
    impossible = builder.chance("c", [0, 1], parents=["a"], table=np.eye(2)).build()
    with pytest.raises(LimitError, match="too rare to be simulated, or is impossible"):
        influence.query(impossible, given={"b": 1, "c": 0}, **TOO_LITTLE_TIME)


def diagnosis(seed, diseases=14, findings=30, prior=0.02, leak=0.01, causes=5, present=2):
    """Rare diseases behind noisy findings, all of which are seen in a patient who has a few of them."""
    rng, builder, given = np.random.default_rng(seed), influence.Builder(), {}
    for disease in range(diseases):
        builder.chance(f"d{disease}", ["no", "yes"], table=[1 - prior, prior])
    for finding in range(findings):
        links = {f"d{each}": rng.uniform(0.3, 0.9) for each in rng.choice(diseases, causes, replace=False)}
        gate = {"effect": "yes", "leak": leak, "causes": {name: {"yes": link} for name, link in links.items()}}
        builder.chance(f"f{finding}", ["no", "yes"], noisy_or=gate)
        unseen = np.prod([1 - links.get(f"d{each}", 0) for each in range(present)])
        given[f"f{finding}"] = "yes" if rng.random() > unseen else "no"
    return builder.build(), given


def rarer_diagnosis(seed):
    return diagnosis(seed, diseases=16, findings=40, prior=0.002, leak=0.001, causes=6, present=3)


def two_rare_faults(seed):
    """Either fault explains every alarm, but only by three hidden effects that all have to occur."""
    rng, builder = np.random.default_rng(seed), influence.Builder()
    for fault in "ab":
        prior = 10 ** rng.uniform(-6, -5)
        builder.chance(fault, ["no", "yes"], table=[1 - prior, prior])
        for effect in range(3):
            builder.chance(f"{fault}{effect}", ["no", "yes"], parents=[fault], table=[[0.9999, 0.0001], [0.1, 0.9]])
    for alarm in range(24):
        causes = {f"{fault}{alarm % 3}": {"yes": rng.uniform(0.7, 0.9)} for fault in "ab"}
        builder.chance(f"alarm{alarm}", ["no", "yes"], noisy_or={"effect": "yes", "leak": 0.01, "causes": causes})
    return builder.build(), {f"alarm{alarm}": "yes" for alarm in range(24)}


def many_findings(seed):
    document, _ = families.belief_network(80, 8, 3, 3, seed)
    return influence.from_dict(document), {f"c{node}": "s0" for node in range(1, 80, 3)}


@pytest.mark.parametrize("case", [diagnosis, rarer_diagnosis, two_rare_faults, many_findings])
@pytest.mark.parametrize("seed", range(5))
def test_dozens_of_findings_are_sampled_within_the_stated_errors(case, seed):
    model, given = case(seed)
    exact, sampled = influence.query(model, given=given), influence.query(model, given=given, **TOO_LITTLE_TIME)
    assert exact.evidence_probability < 1e-5
    assert sampled.evidence_probability / exact.evidence_probability == approx(1, abs=4 * sampled.errors.evidence)
    for name, array in exact.arrays.items():
        assert (np.abs(sampled.arrays[name] - array) <= 1e-9 + 4.5 * sampled.errors.arrays[name]).all()


def test_a_rare_explanation_among_many_states_is_drawn():
    prior, alarm = np.full(300, (1 - 1e-7) / 299), np.full(300, 1e-7)
    prior[-1], alarm[-1] = 1e-7, 1
    builder = influence.Builder().chance("cause", range(300), table=prior)
    model = builder.chance("alarm", [0, 1], parents=["cause"], table=np.column_stack([1 - alarm, alarm])).build()
    beliefs = influence.query(model, given={"alarm": 1}, **TOO_LITTLE_TIME)
    assert beliefs.errors.arrays["cause"][-1] < 0.02
    assert beliefs.arrays["cause"][-1] == approx(0.5, abs=4 * beliefs.errors.arrays["cause"][-1])


def test_a_rare_explanation_that_no_steering_reaches_is_refused(monkeypatch):
    monkeypatch.setattr("influence.engine.sampling.steering.MOST_GUIDING_CELLS", 1)
    builder = influence.Builder().chance("cause", [0, 1], table=[1 - 1e-7, 1e-7])
    model = builder.chance("alarm", [0, 1], parents=["cause"], table=[[1 - 1e-7, 1e-7], [0.5, 0.5]]).build()
    with pytest.raises(LimitError, match="too rare to be simulated"):
        influence.query(model, given={"alarm": 1}, **TOO_LITTLE_TIME)


@pytest.mark.parametrize("seed", [20, 23, 33])
def test_an_explanation_spread_over_many_histories_is_not_missed(seed):
    rng, builder = np.random.default_rng(seed), influence.Builder()
    for node in range(50):
        parents = [f"c{each}" for each in rng.choice(range(node)[-8:], min(node, 3), replace=False)] if node else []
        builder.chance(f"c{node}", range(3), parents=parents, table=rng.dirichlet([0.2] * 3, [3] * len(parents)))
    model, given = builder.build(), {f"c{node}": 0 for node in range(1, 50, 3)}
    exact, sampled = influence.query(model, given=given), influence.query(model, given=given, **TOO_LITTLE_TIME)
    for name, array in exact.arrays.items():
        assert (np.abs(sampled.arrays[name] - array) <= 1e-9 + 4.5 * sampled.errors.arrays[name]).all()


def test_no_proposal_is_kept_that_only_slows_the_draws(monkeypatch):
    model = influence.from_dict(families.belief_network(200, 80, 3, 3)[0])
    given = {f"c{node}": "s0" for node in range(1, 200, 12)}
    errors = influence.query(model, given=given, **TOO_LITTLE_TIME).errors
    monkeypatch.setattr("influence.engine.sampling.sampler.LEAST_GAIN", 1e-9)
    assert errors.evidence < influence.query(model, given=given, **TOO_LITTLE_TIME).errors.evidence / 1.5


def test_a_peak_that_is_far_from_typical_is_no_reason_to_refuse():
    builder, table = influence.Builder(), [[[0.7, 0.3], [0.5, 0.5]], [[0.5, 0.5], [0.7, 0.3]]]
    for pair in range(800):
        builder.chance(f"a{pair}", [0, 1], table=[0.7, 0.3]).chance(f"b{pair}", [0, 1], table=[0.7, 0.3])
        for sign in "xy":
            builder.chance(f"{sign}{pair}", [0, 1], parents=[f"a{pair}", f"b{pair}"], table=table)
    given = {f"{sign}{pair}": 0 for pair in range(800) for sign in "xy"}
    beliefs = influence.query(builder.build(), ["a0"], given=given, **TOO_LITTLE_TIME)
    joint = np.outer([0.7, 0.3], [0.7, 0.3]) * np.array(table)[..., 0] ** 2
    assert beliefs.errors.arrays["a0"].max() < 0.02
    assert beliefs.arrays["a0"] == approx(joint.sum(1) / joint.sum(), abs=0.04)
