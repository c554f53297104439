"""Link priors, entity factors, sampling and decoding. Arrays only: nothing here sees a `Doc`."""
