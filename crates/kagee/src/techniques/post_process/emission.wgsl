// The red channel of the prepass is emission divided by this.
const MAX_BLOOM_EMISSION = 4.0;
