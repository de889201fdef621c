import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lowbudget.core.errors import EvaluationError
from lowbudget.problems.programs.printed import read_output

NGSPICE = """
Circuit: rc

Doing analysis at TEMP = 27.000000 and TNOM = 27.000000

No. of Data Rows : 1016
v(out) = 3.911467e-01
rise                =  2.197212e-06 targ=  2.303078e-06 trig=  1.058659e-07
a_very_long_name_of_measurement=  9.999546e-01 at=  1.000000e-05
 meas ac corner when vdb(out)=1000 fall=1 failed!
twice               =   failed

Total analysis time (seconds) = 0.008
Total DRAM available = 24102.719 MB.
Stack = 0 bytes.
Library pages =    2.117 MB.
"""


@pytest.mark.parametrize(
    "text",
    [
        *["1500", "1.5D+03", "1.5d3", " +1.5E3 \r\n\r\n", "step 1\nstep 2\n1500.\n", "50%\r1500", ".15e4"],
        *["[1] 1500", "x = 3\nans = 1500", "\x1b[1;32m1500\x1b[0m\n\x1b(B\x1b[m", "0.15+004"],
        'step = 1\nloss = 7\n{"epoch": 2}\n1500',
    ],
)
def test_ordinary_spellings_of_a_number(text):
    assert read_output(text) == 1500


def test_fortran_drops_the_e_of_a_long_exponent():
    assert read_output("  0.1234567-100") == 0.1234567e-100
    assert read_output(" drag =  -0.1234567+100") == {"drag": -0.1234567e100}


@given(st.floats(allow_nan=False))
def test_any_float_is_read_back_exactly(value):
    assert read_output(f"{value!r}\n") == read_output(f"{value:.17E}".replace("E", "D")) == value


@given(
    st.dictionaries(
        st.from_regex(r"y[a-z_0-9]{0,6}", fullmatch=True), st.floats(allow_nan=False), min_size=1
    ),
    st.sampled_from(["\n", "\r\n", "\nsolving\n"]),
)
def test_lines_and_json_give_the_same_outputs(outputs, between):
    texts = [json.dumps(outputs), json.dumps(outputs, indent=2)]
    texts.append(between.join(f"{name} = {value!r}" for name, value in outputs.items()))
    for text in texts:
        assert (
            read_output(f"starting\n{text}\n") == read_output(f"{text}\nbye", next(iter(outputs))) == outputs
        )


@pytest.mark.parametrize(
    "line",
    [
        "1_500",
        "1 500",
        "loss: 3",
        "0x10",
        "1.2.3",
        "1.5, 2.5",
        "1.5,2.5",
        "2027-01-01 10:00:00,123 1.5",
        "12-100",
    ],
)
def test_an_ambiguous_line_is_shown_with_no_word_of_commas(line):
    with pytest.raises(EvaluationError) as caught:
        read_output(f"7\n{line}\n")
    assert repr(line) in str(caught.value) and "comma" not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "objective"), [("1,500", None), ("drag = 1,5", None), ("drag = 1,5", "drag")]
)
def test_a_comma_in_a_number_is_not_guessed_at(text, objective):
    with pytest.raises(EvaluationError, match="A comma could mark"):
        read_output(f"drag = 3\n{text}", objective)


@pytest.mark.parametrize("end", ["diverged", "state = diverged", '{"state": "diverged"}'])
def test_a_log_line_does_not_pass_for_the_value(end):
    with pytest.raises(EvaluationError, match=r"set problem\.objective=step"):
        read_output(f"step = 3\n{end}")


def test_ngspice_among_its_other_lines():
    assert read_output(NGSPICE, "rise") == {
        "v(out)": 0.3911467,
        "rise": 2.197212e-06,
        "a_very_long_name_of_measurement": 0.9999546,
        "corner": "failed",
        "twice": "failed",
    }
    with pytest.raises(EvaluationError, match="corner is not a number: 'failed'"):
        read_output(NGSPICE, "rise", ["corner"])


def test_the_last_value_of_a_name_counts_and_text_is_kept():
    outputs = read_output("loss=3 lr=0.1\nloss=2, note=too coarse; tries=nan\n" + "log\n" * 50_000, "loss")
    assert math.isnan(outputs.pop("tries")) and outputs == {"loss": 2, "lr": 0.1, "note": "too coarse"}
    with pytest.raises(EvaluationError, match="'5 ms'"):
        read_output("time = 3\ntime = 5 ms", "time")


def test_a_plain_number_is_called_value_once_outputs_are_wanted():
    assert read_output("power = 3\n1.5", "value", ["power"]) == {"value": 1.5, "power": 3}
