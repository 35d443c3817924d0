"""Flags that take a time."""


def test_a_time_without_a_unit_is_seconds_and_says_so(program):
    program.write("a.params", 'HyPerCol "c" = { nx = 2; ny = 2; stopTime = 1; };')
    log = program.succeed("-p a.params -n --max-time 240", ranks=2)
    assert log.count("--max-time 240 means seconds") == 1
    assert "means seconds" not in program.succeed("-p a.params -n --max-time 4:00")
