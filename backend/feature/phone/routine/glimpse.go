package routine

// Glimpse is a screen's pixels.
type Glimpse struct{}
