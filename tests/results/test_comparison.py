import influence


def test_an_approximate_optimum_has_no_bound_as_in_solve():
    optimum = influence.evaluate("cutoff", {"treat": {"value": "no"}}).to_dict()["optimum"]
    assert (optimum["guarantee"], optimum["upper_bound"]) == ("approximate", None)


def test_a_chance_that_is_maximised_is_a_percentage_as_in_solve():
    policy = {"test": {"value": "no"}, "drill": {"value": "no"}}
    lines = str(influence.evaluate("oil", policy, maximize="P(total > 0)")).splitlines()
    assert next(line for line in lines if line.startswith("policy 1")).split()[2:4] == ["0%", "50.00%"]
