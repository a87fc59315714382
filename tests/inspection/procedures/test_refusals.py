"""Each kind of plan with each command and option that it cannot take."""

import pytest

from tests.commands import run

MICROBIAL = "--grams 25 --sd 0.8"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("assess 1,000,1", "comma within a number"),
        ("assess 1,000", "comma within a number"),
        ("assess 1,250,5", "write 1250,5"),
        ("assess skiplot:5,25%,2,000,21", "comma within a number"),
        ("optimize box --against 1,000,1", "comma within a number"),
        ("assess z1.4:II,1.0", "use --lot-size N"),
        ("assess z1.4:IV,1.0 --lot-size 90", "no inspection level"),
        ("assess z1.4:II,2 --lot-size 90", "no AQL '2'"),
        ("assess z1.4:II,1,0 --lot-size 90", "write z1.4:LEVEL,AQL"),
        ("assess z1.4:II,65 --lot-size 90", "use --model poisson"),
        ("optimize box --against z1.4:II,65", "counts defects per unit"),
        ("assess iso2859-1:II,1.0 --lot-size 90", "ISO 2859-1 is left out"),
        ("assess skiplots:5,25%,5,0", "skiplot"),
        ("assess skiplot:5,0,5,0", "some lots must be inspected"),
        ("assess skiplot:5,25,5,0", "did you mean 25%"),
        ("assess skiplot:5,25%,50,0 --lot-size 20", "more than the lot of 20"),
        ("assess 5,0 --lots-per-year 50", "leave out --lots-per-year"),
        ("assess z1.4:II,1.0 --lot-size 90 --marginal 5%", "three-class plan is one whole sample"),
        ("assess variables:1,1.5", "whole number from 2"),
        ("assess variables:9,1.5 --model poisson", "its own model"),
        ("assess variables:9,1.5 --sensitivity 90%", "measures units"),
        ("assess variables:9,1.5 --curtail", "one whole sample"),
        ("optimize box --against variables:9,1.5", "judges measurements"),
        ("decide box --plan variables:9,1.5 --lower 3", "give their CSV or xlsx file"),
        ("decide box --drawn 3 --found 0 --lower 3", "leave out --lower"),
        ("decide box --drawn 3 --found 0 --start reduced", "leave out --start"),
        ("decide box --drawn 3 --found 0 --plan z1.4:II,4.0 --set draw_cost=2", "do not depend on draw_cost"),
        ("decide box --plan 5,2 --limits 10,100", "give their CSV or xlsx file"),
        ("decide counts.csv --limits 10,100", "use --plan n,c"),
        ("decide counts.csv --plan 5,2", "use --limits m,M"),
        ("decide counts.csv --plan variables:9,1.5 --limits 10", "is one sample"),
        ("decide counts.csv --plan 5,2 --limits 10 --sd 0.8", "leave out --sd"),
        ("assess 5,# --marginal 10%", "can accept no lot"),
        ("assess variables:9,1.5 5,7 --model poisson", "no rate above 100%"),
        ("assess variables:9,1.5 5,7 --model poisson --at 150%", "no rate above 100%"),
        ("assess skiplot:5,25%,z1.4:II,1.0 --lot-size 90", "one plan on counts"),
        ("decide box --drawn 1 --found 0 --plan z1.4:II,4.0 --by drawn", "needs a file of lots"),
        ("assess 5,7", "use --model poisson"),
        ("assess 5,1 --at 150%", "use --model poisson"),
        ("assess 5,1 --at 0,01", "decimal comma"),
        (f"assess 5,5 {MICROBIAL}", "can reject no lot"),
        ("assess 5,0 --grams 25", "use --sd 0.8"),
        ("assess 5,0 --sd 0.8", "belongs to a microbiological plan"),
        ("assess 5,2 --limits 1,000 --sd 0.8", "no separator for thousands"),
        ("assess 5,2 --limits 100,10 --sd 0.8", "m must be below M"),
        ("assess 5,2 --limits 10,100 --sd 0.8 --at 1000", "not a log10"),
        (f"assess 5,0,2+5,1,2 {MICROBIAL}", "is one sample"),
        (f"design {MICROBIAL}", "use --objective LOG"),
        (f"design {MICROBIAL} --rql=-2 --zero", "two kinds of plan"),
        (f"design {MICROBIAL} --rql=-12", "no plan of up to 1,000,000 units"),
        ("design --aql 1% --rql 5% --sigma known", "use --variables"),
        ("design --aql 1% --rql 5% --accept 2", "leave out --accept"),
        ("design --variables --rql 5%", "needs an AQL"),
        ("design --variables --aql 1% --rql 2% --lot-size 50", "up to 50 measurements"),
    ],
)
def test_it_is_refused_with_the_reason(line, words):
    result = run(f"plan {line}")
    assert (result.exit_code, words in result.stderr) == (1, True), result.output
