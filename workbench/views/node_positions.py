"""The array computations behind `graph_layout`: stress majorization and overlap removal."""

import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist, squareform

_EDGE_CLEARANCE = 4


def compute_distances(edge_lengths: np.ndarray) -> np.ndarray:
    """Return the shortest-path distances, with a finite distance between components."""
    distances = shortest_path(edge_lengths)
    is_connected = np.isfinite(distances)
    # The more components there are, the further apart they must be to fit in a plane.
    component_count = (1 / is_connected.sum(axis=1)).sum()
    separation = 0.5 * distances[is_connected].max() + 1.2 * np.sqrt(component_count)
    return np.where(is_connected, distances, separation)


def minimize_stress(distances: np.ndarray) -> np.ndarray:
    """Return (nodes, 2) points at about `distances`: classical scaling, refined by SMACOF."""
    node_count = len(distances)
    centering = np.eye(node_count) - 1 / node_count
    gram_matrix = -centering @ distances**2 @ centering / 2
    # Power iteration from a fixed spiral leaves no sign or tie to the platform's eigensolver.
    angles = np.arange(node_count) * 2.4
    points = spiral = np.column_stack([np.cos(angles), np.sin(angles)])
    for _ in range(8):
        points = gram_matrix @ points
        points /= np.linalg.norm(points, axis=0) + 1e-9
        points[:, 1] -= points[:, 0] * (points[:, 0] @ points[:, 1])
    points = points * np.sqrt(node_count) + spiral / 10

    weights = np.divide(1, distances**2, out=np.zeros_like(distances), where=distances > 0)
    laplacian_inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True)
    for _ in range(120):  # The Guttman transform.
        ratios = weights * distances / (squareform(pdist(points)) + 1e-9)
        points = laplacian_inverse @ (ratios.sum(axis=1)[:, None] * points - ratios @ points)
    return points


def fit_points(points: np.ndarray, extent: np.ndarray) -> np.ndarray:
    """Scale `points` to `extent` around zero. Averaging with their ranks evens out the density."""
    points = points.round(6)
    normalized = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    ranks = points.argsort(axis=0, kind="stable").argsort(axis=0) / max(len(points) - 1, 1)
    return ((normalized + ranks) / 2 - 0.5) * extent * (len(points) > 1)


def choose_label_sides(x: np.ndarray, y: np.ndarray, is_linked: np.ndarray) -> np.ndarray:
    """Return a mask of the nodes whose short, steep edges mostly point down, away from a label."""
    x_offsets, y_offsets = x - x[:, None], y - y[:, None]
    return (is_linked * y_offsets / (x_offsets**2 + y_offsets**2 + 1)).sum(axis=1) > 0.005


def remove_overlaps(centers: np.ndarray, boxes: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Separate overlapping boxes iteratively, each pair along the axis of least overlap."""
    min_offsets = (boxes[:, None] + boxes[None]) / 2  # (nodes, nodes, 2)
    for _ in range(300):
        centers = np.clip(centers, boxes / 2, size - boxes / 2)
        offsets = centers[:, None] - centers[None]
        overlaps = min_offsets - np.abs(offsets)
        first, second = np.nonzero(np.triu(overlaps.min(axis=2) > 1, 1))
        if not len(first):
            break
        axis = overlaps[first, second].argmin(axis=1)
        shifts = np.copysign(overlaps[first, second, axis] * 0.6, offsets[first, second, axis])
        np.add.at(centers, (first, axis), shifts)
        np.add.at(centers, (second, axis), -shifts)
    return np.clip(centers, boxes / 2, size - boxes / 2)


def move_nodes_off_edges(centers: np.ndarray, edges: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Move each node away from the edges that pass through its circle without ending there.

    Such an edge seems to end at the node, and hides the node's own edge in the same direction.
    `centers` is (nodes, 2), and `edges` is (edges, 2) node indices.
    """
    starts, vectors = centers[edges[:, 0]], centers[edges[:, 1]] - centers[edges[:, 0]]
    lengths = np.linalg.norm(vectors, axis=1) + 1e-9
    tangents = vectors / lengths[:, None]
    normals = tangents[:, ::-1] * (-1, 1)
    # Both are (nodes, edges): each node's coordinates along and across each edge.
    along = centers @ tangents.T - (starts * tangents).sum(axis=1)
    across = centers @ normals.T - (starts * normals).sum(axis=1)
    depths = np.maximum(radii[:, None] + _EDGE_CLEARANCE - np.abs(across), 0)
    shifts = np.copysign(depths, across.round(6) + 0.0) * ((along > 1) & (along < lengths - 1))
    return centers + np.clip(shifts @ normals / 2, -_EDGE_CLEARANCE, _EDGE_CLEARANCE)
