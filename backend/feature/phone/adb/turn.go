package adb

import "context"

// Exclusive waits until no other caller of this client holds name, which stands for something that a phone has only one of.
func (c *Client) Exclusive(ctx context.Context, name string) (release func(), err error) {
	kept, _ := c.turns.LoadOrStore(name, make(chan struct{}, 1))
	turn := kept.(chan struct{})
	select {
	case turn <- struct{}{}:
		return func() { <-turn }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
