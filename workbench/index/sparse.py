"""Constructors and accessors for CSR matrices with 32-bit indices.

SciPy widens both operands of a product if either has 64-bit indices, so every matrix is built here.
"""

import operator
from collections.abc import Iterable
from functools import reduce

import numpy as np
from scipy.sparse import csr_array

from workbench.core.arrays import IntArray, renumber_retained


def build_matrix_from_cells(rows: IntArray, columns: IntArray, shape: tuple[int, int]) -> csr_array:
    """Return a matrix that counts how often each cell ``(rows[i], columns[i])`` is listed."""
    cells = rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False)
    return csr_array((np.ones(len(rows), np.int32), cells), shape=shape)


def build_binary_matrix(indices: IntArray, indptr: IntArray, column_count: int) -> csr_array:
    """Return the CSR matrix that has a 1 in each cell of `indices` and `indptr`."""
    arrays = (
        np.ones(len(indices), np.int32),
        indices.astype(np.int32, copy=False),
        indptr.astype(np.int32),
    )
    return csr_array(arrays, shape=(len(indptr) - 1, column_count))


def build_distinct_matrix(columns: IntArray, indptr: IntArray, column_count: int) -> csr_array:
    """Return a binary matrix from unsorted rows, without repeated or negative `columns`.

    `columns` is modified in place.

    >>> build_distinct_matrix(np.array([2, -1, 2, 0]), np.array([0, 3, 4]), 3).toarray().tolist()
    [[0, 0, 1], [1, 0, 0]]
    """
    arrays = columns >= 0, columns.astype(np.int32, copy=False), indptr.astype(np.int32)
    matrix = csr_array(arrays, shape=(len(indptr) - 1, column_count))
    matrix.eliminate_zeros()
    matrix.sum_duplicates()
    return binarize_matrix(matrix)


def build_grouping_matrix(group_numbers: IntArray, group_count: int) -> csr_array:
    """Return the matrix that sums rows by `group_numbers`, which are sorted."""
    indptr = compute_offsets(np.bincount(group_numbers, minlength=group_count))
    row_count = len(group_numbers)
    return build_binary_matrix(np.arange(row_count, dtype=np.int32), indptr, row_count)


def binarize_matrix(matrix: csr_array) -> csr_array:
    """Return `matrix` with a 1 in each stored cell."""
    return build_binary_matrix(matrix.indices, matrix.indptr, matrix.shape[1])


def compute_offsets(lengths: IntArray) -> IntArray:
    """Return the start of each run of `lengths`, followed by the end of the last.

    >>> compute_offsets(np.array([2, 0, 3])).tolist()
    [0, 2, 2, 5]
    """
    return np.cumulative_sum(lengths, dtype=np.int64, include_initial=True)


def get_cell_rows(matrix: csr_array) -> IntArray:
    """Return the row of each stored cell."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def get_row_columns(matrix: csr_array, row: int) -> IntArray:
    """Return the columns of the stored cells of `row`, as a view."""
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]


def build_matrix_from_keys(sorted_keys: IntArray, shape: tuple[int, int]) -> csr_array:
    """Return the matrix that counts each of `sorted_keys`, which are ``row * shape[1] + column``.

    >>> build_matrix_from_keys(np.array([1, 1, 2]), (2, 2)).toarray().tolist()
    [[0, 2], [1, 0]]
    """
    starts, lengths = find_runs(sorted_keys)
    rows, columns = np.divmod(sorted_keys[starts], shape[1])
    indptr = np.searchsorted(rows, np.arange(shape[0] + 1, dtype=rows.dtype))
    arrays = lengths.astype(np.int32), columns.astype(np.int32), indptr.astype(np.int32)
    return csr_array(arrays, shape=shape)


def sum_matrices(matrices: Iterable[csr_array], shape: tuple[int, int]) -> csr_array:
    """Return the sum of `matrices`, adding those of like size so that it is O(n log n)."""
    stack = [csr_array(shape, dtype=np.int32)]
    for matrix in matrices:
        stack.append(matrix)
        while len(stack) > 1 and stack[-2].nnz <= 1.5 * stack[-1].nnz:
            stack.append(stack.pop() + stack.pop())
    return reduce(operator.add, reversed(stack))


def find_runs(values: np.ndarray) -> tuple[IntArray, IntArray]:
    """Return the start and the length of each run of equal `values`.

    >>> [array.tolist() for array in find_runs(np.array([7, 7, 3]))]
    [[0, 2], [2, 1]]
    """
    is_boundary = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=is_boundary[1:-1])
    boundaries = np.flatnonzero(is_boundary)
    return boundaries[:-1], np.diff(boundaries)


def factorize_codes(codes: IntArray) -> tuple[IntArray, IntArray]:
    """Return ``np.unique(codes, return_inverse=True)`` for small integers, without sorting."""
    is_used = np.bincount(codes) > 0
    return np.flatnonzero(is_used).astype(np.int32), renumber_retained(is_used)[codes]


def get_cells(matrix: csr_array, rows: IntArray, columns: IntArray) -> IntArray:
    """Return ``matrix[rows[i], columns[i]]`` for each ``i``, as a dense array even if empty."""
    return matrix[rows, columns] if len(rows) else np.empty(0, matrix.dtype)
