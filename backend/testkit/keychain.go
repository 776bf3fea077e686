package testkit

import (
	"context"
	"sync"
)

// Keychain is a keychain.Store in memory. Tests of the built program use the real one.
type Keychain struct{ sync.Map }

// Get implements keychain.Store.
func (k *Keychain) Get(_ context.Context, account string) (string, error) {
	secret, _ := k.LoadOrStore(account, "")
	return secret.(string), nil
}

// Set implements keychain.Store.
func (k *Keychain) Set(_ context.Context, account, secret string) error {
	k.Store(account, secret)
	return nil
}

// Delete implements keychain.Store.
func (k *Keychain) Delete(ctx context.Context, account string) error { return k.Set(ctx, account, "") }
