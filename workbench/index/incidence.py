"""Which observations contain which attributes, as two sparse binary matrices."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from workbench.core.arrays import BoolArray, IntArray
from workbench.index.sparse import (
    binarize_matrix,
    build_binary_matrix,
    build_distinct_matrix,
    build_grouping_matrix,
    get_row_columns,
)


class Incidence:
    """The observation-by-attribute matrix, factored into a segment and a resource level.

    Observation ``i`` contains the attributes of ``local[i]`` and ``shared[resource_rows[i]]``.
    Resource-level attributes (fields) are never copied into segments, which would cost
    fields x segments cells. An attribute that a resource shares is absent from that resource's
    rows of `local`, so the two levels of every count add up.

    Parameters
    ----------
    local
        Binary, of shape (observations, attributes).
    shared
        Binary, of shape (resources, attributes).
    resource_rows
        The resource of each observation, ascending.
    resource_sizes
        The number of observations in each resource. Where it is passed, an observation with no
        local attribute needs no row.
    """

    def __init__(
        self,
        local: csr_array,
        shared: csr_array,
        resource_rows: IntArray,
        resource_sizes: IntArray | None = None,
    ) -> None:
        self.local = local
        self.shared = shared
        self.resource_rows = resource_rows
        if resource_sizes is None:
            resource_sizes = np.bincount(resource_rows, minlength=shared.shape[0])
        self.resource_sizes = resource_sizes

    @classmethod
    def from_levels(cls, local: csr_array, shared: csr_array, resource_rows: IntArray) -> Incidence:
        """Return an incidence in which an attribute at both levels counts once.

        Both matrices are binary with sorted indices, and `local` is modified in place.
        """
        is_field = np.bincount(shared.indices, minlength=shared.shape[1]) > 0
        cells = np.flatnonzero(is_field[local.indices])
        if len(cells):
            rows = np.searchsorted(local.indptr, cells, side="right") - 1
            local.data[cells] -= shared[resource_rows[rows], local.indices[cells]]
            local.eliminate_zeros()
        return cls(local, shared, resource_rows)

    def __len__(self) -> int:
        return len(self.resource_rows)

    @cached_property
    def local_by_attribute(self) -> csr_array:
        """The transpose of `local`."""
        return self.local.T.tocsr()

    @cached_property
    def shared_by_attribute(self) -> csr_array:
        """The transpose of `shared`."""
        return self.shared.T.tocsr()

    @cached_property
    def local_by_resource(self) -> csr_array:
        """Of shape (attributes, resources): the observations that contain each one locally."""
        resource_count = len(self.resource_sizes)
        return (build_grouping_matrix(self.resource_rows, resource_count) @ self.local).T.tocsr()

    @cached_property
    def is_field(self) -> BoolArray:
        """Whether each attribute is resource-level anywhere."""
        return np.diff(self.shared_by_attribute.indptr) > 0

    @cached_property
    def is_local(self) -> BoolArray:
        """Whether each attribute is segment-level anywhere."""
        return self.counts > self.shared.T @ self.resource_sizes

    @cached_property
    def counts(self) -> IntArray:
        """The number of observations that contain each attribute."""
        local_counts = self.local.T @ np.ones(len(self), np.int32)
        return local_counts + self.shared.T @ self.resource_sizes

    @cached_property
    def shared_resource_counts(self) -> IntArray:
        """The number of resources that contain each attribute at resource level."""
        return self.shared.T @ (self.resource_sizes > 0)

    @cached_property
    def resource_count(self) -> int:
        """The number of resources that have an observation."""
        return int(np.count_nonzero(self.resource_sizes))

    @cached_property
    def _resource_count_cache(self) -> IntArray:
        return np.full(self.shared.shape[1], -1)

    def count_resources(self, codes: IntArray | None = None) -> IntArray:
        """Return the number of resources that contain each attribute of the vocabulary.

        Counting all is O(nnz). If `codes` is passed, the result may be -1 for other attributes.
        """
        cache = self._resource_count_cache
        is_missing = cache < 0
        if codes is not None and is_missing.any():
            is_missing &= np.bincount(codes.ravel(), minlength=len(cache)) > 0
        if is_missing.any() and (codes is None or is_missing.all()):
            cache[:] = np.diff(self.local_by_resource.indptr) + self.shared_resource_counts
        elif is_missing.any():
            missing_codes = np.flatnonzero(is_missing)
            local_counts = np.diff(self.take_columns(missing_codes).local_by_resource.indptr)
            cache[missing_codes] = local_counts + self.shared_resource_counts[missing_codes]
        return cache

    def count_by_resource(self) -> csr_array:
        """Return, in shape (attributes, resources), the observation counts at both levels."""
        if not self.shared.nnz:
            return self.local_by_resource
        shared = self.shared_by_attribute.copy()
        shared.data = self.resource_sizes[shared.indices]
        return self.local_by_resource + shared

    def count_row_widths(self, attribute_mask: BoolArray) -> tuple[IntArray, IntArray]:
        """Return how many of `attribute_mask` are in each row of `local`, and of `shared`."""
        weights = attribute_mask.astype(np.int32)
        return (self.local @ weights).astype(np.int64), (self.shared @ weights).astype(np.int64)

    def split_by_resource(self, postings: csr_array) -> IntArray:
        """Return a finer `indptr` for `postings`, cut wherever the resource changes.

        Each row of `postings` lists ascending observations.
        """
        resources = self.resource_rows.take(postings.indices)
        is_run_start = np.ones(len(resources) + 1, bool)
        np.not_equal(resources[1:], resources[:-1], out=is_run_start[1:-1])
        is_run_start[postings.indptr] = True
        return np.flatnonzero(is_run_start)

    def find_rows(self, codes: Sequence[int]) -> IntArray:
        """Return the ascending observations that contain every attribute of `codes`."""
        if not codes:
            return np.arange(len(self))
        rarest_code, *other_codes = sorted(codes, key=lambda code: self.counts[code])
        rows: IntArray
        if self.is_field[rarest_code]:
            rows = np.flatnonzero(self.match_any([rarest_code]))
        else:
            rows = get_row_columns(self.local_by_attribute, rarest_code)
        for code in other_codes:
            rows = rows[self.match_any([code])[rows]]
        return rows

    def match_any(self, codes: Sequence[int] | IntArray) -> BoolArray:
        """Return a mask of the observations that contain at least one attribute of `codes`."""
        resource_mask = np.zeros(len(self.resource_sizes), bool)
        for code in codes:
            resource_mask[get_row_columns(self.shared_by_attribute, code)] = True
        row_mask = np.zeros(len(self), bool)
        if resource_mask.any():
            row_mask = np.repeat(resource_mask, self.resource_sizes)
        for code in codes:
            row_mask[get_row_columns(self.local_by_attribute, code)] = True
        return row_mask

    def take_rows(self, rows: IntArray) -> Incidence:
        """Return the observations at the ascending `rows`."""
        return Incidence(self.local[rows], self.shared, self.resource_rows[rows])

    def take_columns(self, codes: IntArray) -> Incidence:
        """Return the attributes `codes`, in that order."""
        return _ColumnSubset(self, codes)

    def group_rows(self, group_numbers: IntArray) -> Incidence:
        """Return the union of each run of equal `group_numbers`, which count up from 0.

        A run lies within one resource.
        """
        first_rows = np.flatnonzero(np.diff(group_numbers, prepend=-1))
        local = binarize_matrix(build_grouping_matrix(group_numbers, len(first_rows)) @ self.local)
        return Incidence(local, self.shared, self.resource_rows[first_rows])

    def relabel_codes(self, new_codes: IntArray, attribute_count: int) -> Incidence:
        """Return an incidence with attribute ``i`` in column ``new_codes[i]``, unless negative."""
        local, shared = (
            build_distinct_matrix(new_codes.take(matrix.indices), matrix.indptr, attribute_count)
            for matrix in (self.local, self.shared)
        )
        return Incidence.from_levels(local, shared, self.resource_rows)


class _ColumnSubset(Incidence):
    """Some columns of an incidence. Each view of the segment level is O(nnz), so it is lazy."""

    def __init__(self, source: Incidence, codes: IntArray) -> None:
        self._source, self._codes = source, codes
        self.resource_rows, self.resource_sizes = source.resource_rows, source.resource_sizes
        self.shared_by_attribute = source.shared_by_attribute[codes]
        self.shared = self.shared_by_attribute.T.tocsr()
        self.counts, self.is_local = source.counts[codes], source.is_local[codes]

    @cached_property
    def local_by_attribute(self) -> csr_array:
        return self._source.local_by_attribute[self._codes]

    @cached_property
    def local(self) -> csr_array:
        return self.local_by_attribute.T.tocsr()

    @cached_property
    def local_by_resource(self) -> csr_array:
        if "local_by_resource" in vars(self._source):
            return self._source.local_by_resource[self._codes]
        postings = self.local_by_attribute
        run_offsets = self.split_by_resource(postings)
        run_resources = self.resource_rows[postings.indices[run_offsets[:-1]]]
        indptr = np.searchsorted(run_offsets, postings.indptr)
        matrix = build_binary_matrix(run_resources, indptr, len(self.resource_sizes))
        matrix.data = np.diff(run_offsets).astype(np.int32)
        return matrix
