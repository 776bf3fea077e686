package shell

import "context"

// Environment is what a program that the app starts inherits: the login PATH, and none of the hidden variables.
func (s *Shell) Environment(ctx context.Context) []string { return s.environment(ctx, nil) }
