// The functions of dozen.ir, with the same contracts and invariants in ACSL.
typedef struct { int *data; int len; } span;

/*@ requires \valid(s) && 0 <= s->len && \valid(s->data + (0 .. s->len - 1));
    requires \separated(s, s->data + (0 .. s->len - 1));
    assigns s->data[0 .. s->len - 1];
    ensures \forall integer k; 0 <= k < s->len ==> s->data[k] == 0; */
void clear(span *s) {
  /*@ loop invariant 0 <= i <= s->len;
      loop invariant \forall integer k; 0 <= k < i ==> s->data[k] == 0;
      loop assigns i, s->data[0 .. s->len - 1];
      loop variant s->len - i; */
  for (int i = 0; i < s->len; i++)
    s->data[i] = 0;
}

/*@ requires 0 <= n && \valid(dst + (0 .. n - 1)) && \valid_read(src + (0 .. n - 1));
    requires \separated(dst + (0 .. n - 1), src + (0 .. n - 1));
    assigns dst[0 .. n - 1];
    ensures \forall integer k; 0 <= k < n ==> dst[k] == src[k]; */
void copy(int *dst, const int *src, int n) {
  /*@ loop invariant 0 <= i <= n;
      loop invariant \forall integer k; 0 <= k < i ==> dst[k] == src[k];
      loop assigns i, dst[0 .. n - 1];
      loop variant n - i; */
  for (int i = 0; i < n; i++)
    dst[i] = src[i];
}

/*@ requires 0 <= k <= n && \valid(p + (0 .. n - 1));
    assigns p[0 .. k - 1];
    ensures \forall integer j; 0 <= j < k ==> p[j] == 0; */
void clear_prefix(int *p, int n, int k) {
  span s = {p, k};
  clear(&s);
}

/*@ requires \valid(a) && \valid(b);
    assigns *a, *b;
    ensures *a == \old(*b) && *b == \old(*a); */
void swap(int *a, int *b) {
  int t = *a;
  *a = *b;
  *b = t;
}

/*@ requires 0 <= n && \valid_read(p + (0 .. n - 1));
    assigns \nothing;
    ensures 0 <= \result <= n && (\result < n ==> p[\result] == x);
    ensures \forall integer k; 0 <= k < \result ==> p[k] != x; */
int find(const int *p, int n, int x) {
  /*@ loop invariant 0 <= i <= n;
      loop invariant \forall integer k; 0 <= k < i ==> p[k] != x;
      loop assigns i;
      loop variant n - i; */
  for (int i = 0; i < n; i++)
    if (p[i] == x)
      return i;
  return n;
}

/*@ requires 0 < n && \valid_read(p + (0 .. n - 1));
    assigns \nothing;
    ensures 0 <= \result < n && \forall integer k; 0 <= k < n ==> p[k] <= p[\result]; */
int largest(const int *p, int n) {
  int best = 0;
  /*@ loop invariant 0 <= best < i <= n;
      loop invariant \forall integer k; 0 <= k < i ==> p[k] <= p[best];
      loop assigns i, best;
      loop variant n - i; */
  for (int i = 1; i < n; i++)
    if (p[i] > p[best])
      best = i;
  return best;
}

/*@ requires 0 <= n && \valid_read(a + (0 .. n - 1)) && \valid_read(b + (0 .. n - 1));
    assigns \nothing;
    ensures \result != 0 <==> \forall integer k; 0 <= k < n ==> a[k] == b[k]; */
int equal(const int *a, const int *b, int n) {
  /*@ loop invariant 0 <= i <= n;
      loop invariant \forall integer k; 0 <= k < i ==> a[k] == b[k];
      loop assigns i;
      loop variant n - i; */
  for (int i = 0; i < n; i++)
    if (a[i] != b[i])
      return 0;
  return 1;
}

/*@ requires 0 <= n && \valid_read(p + (0 .. n - 1));
    requires \forall integer a, b; 0 <= a <= b < n ==> p[a] <= p[b];
    assigns \nothing;
    ensures -1 <= \result < n && (\result >= 0 ==> p[\result] == x);
    ensures \result < 0 ==> \forall integer k; 0 <= k < n ==> p[k] != x; */
int search(const int *p, int n, int x) {
  int low = 0, high = n;
  /*@ loop invariant 0 <= low <= high <= n;
      loop invariant \forall integer k; 0 <= k < low ==> p[k] < x;
      loop invariant \forall integer k; high <= k < n ==> p[k] > x;
      loop assigns low, high;
      loop variant high - low; */
  while (low < high) {
    int middle = low + (high - low) / 2;
    if (p[middle] < x)
      low = middle + 1;
    else if (p[middle] > x)
      high = middle;
    else
      return middle;
  }
  return -1;
}

/*@ requires 0 <= n && \valid(p + (0 .. n - 1));
    assigns p[0 .. n - 1];
    ensures \forall integer k; 0 <= k < n ==> p[k] == k; */
void iota(int *p, int n) {
  /*@ loop invariant 0 <= i <= n;
      loop invariant \forall integer k; 0 <= k < i ==> p[k] == k;
      loop assigns i, p[0 .. n - 1];
      loop variant n - i; */
  for (int i = 0; i < n; i++)
    p[i] = i;
}

/*@ requires 0 <= n && \valid(p + (0 .. n - 1));
    assigns p[0 .. n - 1];
    ensures \forall integer k; 0 <= k < n ==> p[k] <= limit; */
void clamp(int *p, int n, int limit) {
  /*@ loop invariant 0 <= i <= n;
      loop invariant \forall integer k; 0 <= k < i ==> p[k] <= limit;
      loop assigns i, p[0 .. n - 1];
      loop variant n - i; */
  for (int i = 0; i < n; i++)
    if (p[i] > limit)
      p[i] = limit;
}

/*@ requires 0 <= n && \valid_read(p + (0 .. n - 1));
    assigns \nothing;
    ensures 0 <= \result <= n; */
int count(const int *p, int n, int x) {
  int found = 0;
  /*@ loop invariant 0 <= found <= i <= n;
      loop assigns i, found;
      loop variant n - i; */
  for (int i = 0; i < n; i++)
    if (p[i] == x)
      found++;
  return found;
}

/*@ requires 0 <= n && \valid(dst + (0 .. n - 1)) && \valid_read(src + (0 .. n - 1));
    requires \separated(dst + (0 .. n - 1), src + (0 .. n - 1));
    assigns dst[0 .. n - 1];
    ensures \forall integer k; 0 <= k < n ==> dst[k] == src[n - 1 - k]; */
void reverse_copy(int *dst, const int *src, int n) {
  /*@ loop invariant 0 <= i <= n;
      loop invariant \forall integer k; 0 <= k < i ==> dst[k] == src[n - 1 - k];
      loop assigns i, dst[0 .. n - 1];
      loop variant n - i; */
  for (int i = 0; i < n; i++)
    dst[i] = src[n - 1 - i];
}
