"""The numbers that decide ranks, trajectories and drafts."""

# Points for each signal.
FAILED_POINTS = 1
BLOCKED_POINTS = 2  # someone had to step in
REPEATED_POINTS = 2  # on top of the failure: the agent learned nothing from the first one
STOP_LOOP_POINTS = 3  # a whole turn more
HOOK_ERROR_POINTS = 1
MANY_SEARCHES = 20  # fewer before the first edit are ordinary reading
SEARCHES_PER_POINT = 10
TOKENS_PER_POINT = 5_000_000
MAX_LENGTH_POINTS = 5  # so that length alone does not outrank real trouble

# A trajectory is to be read at one sitting, or handed to an agent whole.
STEP_CHARS = 400
RESULT_LINES = 4  # of a call that worked: enough to recognise what came back
TRAJECTORY_BYTES = 50_000
TRAJECTORIES_KEPT = 100  # besides those of the latest report

# Once is never a lesson.
DRAFT_TIMES = 3
DRAFT_SESSIONS = 2
HABIT_SESSIONS = 3  # for what two sessions often share by chance: a lint rule, a path, a phrase
LONG_TASK_TOKENS = 10_000_000
OWN_SHARE = 0.6  # of an error's cases, for a draft to count that error as its own

# A report is to be read in a minute.
LEADS = 12
EXAMPLES = 5
EXAMPLE_CHARS = 200
NAMES_IN_A_RULE = 4
RULE_CHARS = 400
SUBJECT_CHARS = 50

# Most fixes come within three commands. Further on, a similar command is more often chance.
FIX_WITHIN_COMMANDS = 8
FIX_WITHIN_CALLS = 30
SETUP_STEPS = 2  # after more, nothing tells which of them mattered

# Similarities, from 0 to 100.
SIMILAR_COMMAND = 40  # only picks the partner: `jest` and `npx jest` are 67, and a rule decides
SIMILAR_NAME = 70  # `npm` and `pnpm`, `test` and `tests`
SIMILAR_SCRIPT = 95  # one that was rewritten may have passed for that reason
SIMILAR_REASON = 80
SIMILAR_REASON_SAME_COMMAND = 55
SIMILAR_RULE = 90  # a line of an instruction file that is this alike has the rule already

# Guards
GUARD_FAILURES = 2  # that it would have stopped, at least
GUARD_RIGHT_FOR_EACH_WRONG = 8  # a wrong stop costs a turn, and the user's trust
