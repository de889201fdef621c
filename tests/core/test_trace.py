import numpy as np

from lowbudget.core.trace import Trace, buffer_size


def test_a_reader_of_the_buffer_ignores_an_evaluation_that_was_cut_off():
    buffer = memoryview(bytearray(buffer_size(2, 5, with_points=False)))
    writer, reader = (Trace(2, 5, with_points=False, buffer=buffer) for _ in range(2))
    reader.clear()
    writer.append(0, np.array([1.0, 2.0]), 7.0, 0.0, is_best=True)
    count = bytes(buffer[:8])
    writer.append(1, np.array([3.0, 4.0]), 5.0, 0.0, is_best=True)
    assert reader.best()[0] == 5
    buffer[:8] = count  # as if the writer had been killed before its last step
    value, point = reader.best()
    assert (value, point.tolist(), reader.values.tolist()) == (7, [1, 2], [7])
