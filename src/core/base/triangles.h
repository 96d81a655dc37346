// Products and inverses that skip the zeros of upper triangles, or the lower half of a symmetric
// result.
#pragma once

#include "base/linalg.h"

namespace fogs {

// c += a a', down to the diagonal at least.
void add_outer_square(const Source& a, const Target& c);

// c += r' r for an upper triangle r, down to the diagonal at least.
void add_triangle_gram(const Source& r, const Target& c);

// The inverse of an upper triangle. A zero pivot gives zeros.
Matrix triangle_inverse(const Matrix& triangle);

// u v' for two upper triangles.
Matrix triangle_outer(const Source& u, const Source& v);

}  // namespace fogs
