"""What each kind of work costs on an ordinary machine, on the high side.

Jobs are refused, and methods chosen, by these figures and not by a clock, so a busy machine answers like an idle one.
"""

# Elimination
SECONDS_PER_CELL = 4e-9  # of a step's table, in the linear algebra
SECONDS_PER_STEP = 1e-5
SECONDS_PER_BUILT_CELL = 2e-8  # of a table that is built as the plan runs
SECONDS_PER_POLICY_CELL = 3e-8
BYTES_PER_RESULT_CELL = 16  # a probability and a utility
BYTES_PER_WORKING_CELL = 24  # of the step under way
BYTES_PER_BUILT_CELL = 24  # with the formula's intermediate results

# Value vectors
SECONDS_PER_STAGE = 1e-3  # to go back over it, forwards again and evaluate it, however few the vectors
SECONDS_PER_VECTOR_SET = 3e-4
SECONDS_PER_PRUNING = 5e-4
SECONDS_PER_VECTOR_CELL = 1e-7
BYTES_PER_VECTOR_CELL = 100

# Long horizons on arrays
SECONDS_PER_TRANSITION_CELL = 3e-8
BYTES_PER_TRANSITION_CELL = 40  # with the arrays that it is made from
SECONDS_PER_STEP_OF_INDUCTION = 3e-4
SECONDS_PER_BACKUP = 3e-4  # of all points at one cut, however few
SECONDS_PER_PRODUCT = 2e-10  # of two numbers, in a product of matrices
BYTES_PER_BELIEF_CELL = 80  # with its key and its mixture
SECONDS_PER_ENDLESS_RULE = 0.05  # the least
FILL_PER_UNKNOWN = 500  # the cells that solving a controller's equations fills in

# Work-ups
SECONDS_PER_WORKUP = 3e-3  # however small
SECONDS_PER_SHORTLISTED_NODE = 1e-5  # of the whole network, in cutting it down to some of its tests
SECONDS_PER_LATTICE_CELL = 1e-7
BYTES_PER_LATTICE_CELL = 64
SECONDS_PER_SEARCHED_RESULT = 2.5e-7  # in each round
BYTES_PER_SEARCHED_RESULT = 80  # besides its beliefs

# Branch and bound
BYTES_PER_POLICY_ROW = 1000

# Simulation
SECONDS_PER_SAMPLING_PASS = 2e-6  # one operation on the histories of a variable
SECONDS_PER_SAMPLED_CELL = 1e-9  # for each history in such a pass
SECONDS_PER_FITTING_PASS = 1e-5
SECONDS_PER_FITTED_CELL = 2.5e-9
BYTES_PER_SAMPLED_TABLE_CELL = 16  # a table and its running sums
BYTES_PER_WORKING_HISTORY = 80  # besides its states
BYTES_PER_STEERED_STATE = 48

# Mini-buckets
SECONDS_PER_TERM = 3e-5  # for one operation on it
SECONDS_PER_TERM_CELL = 2e-9
SECONDS_PER_BLANKET = 3e-6  # to join a few sets of variables
SECONDS_PER_ANCESTOR = 2e-7
SECONDS_PER_SEARCH_WORK = 1e-6  # in ordering the variables
BYTES_PER_TERM_CELL = 40  # with the copies that an operation makes

# Tables and formulas
BYTES_PER_LONE_TABLE_CELL = 32  # of a table that is built outside any plan, with the formula's intermediate results

# Continuous nodes
SECONDS_PER_INTERVAL_CELL = 1e-7  # of a table that comes from a distribution function
SECONDS_PER_SAMPLED_VALUE = 6e-7  # a quantile, which for a beta or a gamma takes iterations
BYTES_PER_INTERVAL_CELL = 64

# Loading a model
BYTES_PER_FILE_BYTE = 25  # while it is parsed
BYTES_PER_YAML_BYTE = 45
BYTES_PER_SHEET_BYTE = 100  # of CSV or xlsx
BYTES_PER_NODE = 1500
BYTES_PER_PILOT_NODE = 200_000  # of a model with continuous nodes, for the draws that place their intervals
BYTES_PER_STATE = 140

# Files
BYTES_PER_READ_CELL = 32  # of a table that is being read, with its copies
BYTES_PER_WRITTEN_ENTRY = 32  # of a number or an arc in another tool's file

# Tables over the counts [drawn, found]
BYTES_PER_COUNT = 160  # of the tables that are alive at once
BYTES_PER_COUNT_AND_VERDICT = 16
BYTES_PER_LOT_UNIT = 280  # the name of each number of defective units, and the arrays over them
BYTES_PER_KERNEL_CELL = 32
BYTES_OF_REMEMBERED_COUNTS = 2**28  # at most, for five sets of tables with their priors
SECONDS_PER_COUNT = 5e-7
SECONDS_PER_LOT_AND_DRAW = 1e-8  # for each possible number of defective units

# A lot's payoffs
SECONDS_PER_PAYOFF_CELL = 4e-8
BYTES_PER_ENUMERATED_CELL = 120
BYTES_PER_LOT_AND_SIZE = 64  # for each of the sample sizes that are worked on together
BYTES_PER_CHUNK_CELL = 32
SECONDS_PER_SAMPLE_OUTCOME = 1e-7
BYTES_PER_SAMPLE_OUTCOME = 100

# An inspection at each draw of its parameters
SECONDS_PER_REDRAWN_LOT = 2e-3
SECONDS_PER_REDRAWN_COUNT = 1e-7
SECONDS_PER_REDRAWN_UNIT = 3e-6

# Perfect information on a lot
SECONDS_PER_KNOWN_LOT_STEP = 1e-4  # for each sample size and group of lots
SECONDS_PER_GROUPED_LOT_COUNT = 1.5e-8
SECONDS_PER_LONE_LOT_COUNT = 3e-7
SECONDS_PER_LONE_LOT_CELL = 3e-8  # where the payoff must be enumerated
BYTES_PER_KNOWN_LOT_VALUE = 48

# Searching for plans
SECONDS_PER_DOUBLE_PLAN_CELL = 4e-9
SECONDS_PER_STAGE_SIZE_CELL = 6e-9
SECONDS_PER_KIND_OF_LOT = 0.01  # in a file of lots whose rows set parameters
SECONDS_PER_DECIDED_LOT_AND_DRAW = 2e-8

# The distribution of the positives in one sample, by the width of its window
SECONDS_PER_COUNT_WINDOW = 5e-5
SECONDS_PER_WINDOW_COUNT = 4e-8
SECONDS_PER_MISREAD_WINDOW = 2e-4  # in a finite lot, with a test that errs
SECONDS_PER_MISREAD_COUNT = 4e-6
SECONDS_PER_MISREAD_CELL = 5e-9

# Operating curves
SECONDS_PER_CURVE_STEP = 8e-5  # with independent units
SECONDS_PER_CURVE_PRODUCT = 1.5e-9
BYTES_PER_CURVE_CELL = 24
SECONDS_PER_LOT_CURVE_STEP = 3e-5  # in a finite lot
SECONDS_PER_ARRIVING_COUNT = 1.5e-8
SECONDS_PER_THINNED_CELL = 6e-9
SECONDS_PER_COPIED_COUNT = 5e-9
BYTES_PER_PLAN_STAGE = 400
BYTES_PER_ARRIVING_COUNT = 16
BYTES_PER_LOT_CURVE_CELL = 64

# Fitting a prior to past lots
SECONDS_PER_FIT = 0.02
SECONDS_PER_PAST_LOT = 5e-5
SECONDS_PER_PAST_RESULT = 1.5e-3
SECONDS_PER_LIKELIHOOD_TERM = 5e-5
SECONDS_PER_READING_CELL = 2e-7
SECONDS_PER_CLASS_CELL = 5e-7
BYTES_PER_PAST_RESULT = 15_000
BYTES_PER_LIKELIHOOD_TERM = 1000
BYTES_PER_READING_CELL = 64

# Batches of parameter values
BYTES_PER_PIECE = 1500  # a chunk's values and answers, as arrays of their own
BYTES_PER_POLICY = 400  # besides its table
BYTES_PER_PARAMETER_VALUE = 8
SECONDS_PER_WORKER_START = 0.5  # what a process may spend on imports, which says nothing of the job's pace

# Sweeps. Keeping and printing a fine grid takes more than solving it.
BYTES_PER_PROBE = 400  # the optimum at one point, besides its strategy
SECONDS_PER_PROBE = 4e-6
BYTES_PER_SWEEP_FIGURE = 90  # one number of the result, kept and printed
SECONDS_PER_SWEEP_FIGURE = 2e-6
BYTES_PER_MAP_CELL = 200
SECONDS_PER_MAP_CELL = 4e-6

# The risk profile's forward pass
SECONDS_PER_PATH = 2e-7  # to extend it by one table
BYTES_PER_PATH = 120  # besides its states
BYTES_PER_PATH_STATE = 16  # for each open variable
BYTES_PER_OPEN_BRANCH = 1000  # of a search under requirements
BYTES_PER_PLAN_VALUE = 32  # of a point-based backup in that search
BYTES_PER_STORED_PATH = 32  # once it is part of a convolution step
BYTES_PER_SCANNED_CELL = 32  # of the table that extends the paths
BYTES_PER_ROW_TOTAL = 40  # for each total in each row of a convolution step, at the least

# The risk profile's convolution
SECONDS_PER_SHIFTED_CELL = 8e-9
SECONDS_PER_MIXED_CELL = 1e-9
BYTES_PER_SHIFTED_CELL = 16  # for each total of a shifted distribution
BYTES_PER_MIXED_CELL = 24  # for each total of a new row
BYTES_PER_SORTED_SUM = 64  # of an old total and a shift, while the totals are exact
BYTES_PER_PROFILED_CELL = 200  # of a utility's table on a grid, in both passes

# Draws of the parameters
BYTES_PER_DRAW = 320  # its value, weight and choice, and what the candidate strategies are worth in it
BYTES_PER_SAMPLE = 24  # of one parameter in one draw
SECONDS_PER_SAMPLE = 1e-6  # of one parameter in one draw, by inverting its distribution
SECONDS_PER_TRIAL_VARIABLE = 1e-4  # what a trial plan may take for each variable, however few its cells

# Cases and studies
SECONDS_PER_CASE_CELL = 1e-8  # of the cliques of one incomplete case, in one round of EM
BYTES_PER_CASE_CELL = 40
BYTES_PER_STUDY_NUMBER = 24  # a parameter, a term of the regression or a strategy's value in one draw, with its copies

# Checking a model
SECONDS_PER_FORMULA_CELL = 3e-8  # of a table that is built only to be checked

# Reports
SECONDS_PER_REBOUND_NODE = 4e-4  # to bind and plan a node again, at each new value of a parameter
SECONDS_PER_REBOUND_COPY = 4e-5  # the same for a cohort's node that has the table of an earlier period
SECONDS_PER_REBOUND_STATE = 5e-7
SECONDS_PER_DRAWN_CELL = 2e-8  # of the largest table, for each draw of a batch
SECONDS_PER_EXPORTED_RULE = 3e-5
BYTES_PER_RULE_IN_A_FRAME = 1500  # as records, before they become columns
BYTES_PER_CELL_OF_A_FRAME = 100
RULES_PER_QUICK_SEARCH = 8  # that a search without recall settles in the time of its estimate

# How many times each analysis of a report solves the problem
SOLVES_PER_RISK_PROFILE = 3
SOLVES_PER_FRONTIER = 40
SOLVES_PER_QUALIFYING_SEARCH = 5  # at the least
# What seeing one more of many continuous inputs multiplies that search by, and again if a score is read beside it
GROWTH_WITH_A_SEEN_INPUT, GROWTH_WITH_A_SCORE = 15, 8
SOLVES_PER_BATCHED_RANGE = 45  # a grid, and the search for the nearest thresholds
SOLVES_PER_UNBATCHED_RANGE = 22
SOLVES_PER_REPORTED_SWEEP = 80
SOLVES_PER_UNBATCHED_DRAW = 2
SOLVES_PER_DRAW_ON_A_LINE = 0.5  # only those near a change of strategy are solved
SOLVES_PER_UNBATCHED_EVPPI = 80
SOLVES_PER_BATCH_OF_DRAWS = 20
LISTED_SHARE = 0.25  # of the solves of a range or a batch, where the strategies are a few lists of options
