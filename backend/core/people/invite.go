package people

import (
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/spend"
)

const (
	// Validity is how long an invitation stands.
	Validity = 15 * time.Minute
	// startingLimit is $5, in billionths.
	startingLimit = 5e9
	// Wrong codes are counted from the latest invitation on, so that strangers cannot shut pairing down for good.
	maxMissesEach, maxMissesInAll = 5, 100
)

const codeLength = 12

var (
	codeShape  = regexp.MustCompile(`^[A-Z2-7]{12}$`)
	shownShape = regexp.MustCompile(`^\s*[A-Z2-7]{4}-[A-Z2-7]{4}-[A-Z2-7]{4}\s*$`)
	codeWord   = regexp.MustCompile(`[A-Za-z0-9]+`)
	// The codes have no 0, 1 or 8, which people read for letters.
	asTyped = strings.NewReplacer("-", "", " ", "", "0", "O", "1", "I", "8", "B")
)

// Invitation lets one account in, once.
type Invitation struct {
	// ID names it without its code.
	ID        string `json:"id"`
	Code      string `json:"code"`
	Role      Role   `json:"role"`
	ExpiresAt int64  `json:"expiresAt"`
	// Limit is what the person may spend, in billionths of a dollar. A viewer has one too, for the day that they are made a guest.
	Limit *int64 `json:"limit,omitempty"`
}

// invitations are in memory alone, under the hashes of their codes.
type invitations struct {
	mu   sync.Mutex
	open map[[sha256.Size]byte]Invitation
	// made has every code since the app opened, spent and expired ones too.
	made        map[[sha256.Size]byte]bool
	misses      map[string]int
	missesInAll int
}

// Invite makes a code. The role Owner links the owner's own account.
func (s *Service) Invite(role Role) (Invitation, error) {
	invitation := Invitation{ID: rand.Text(), Role: role, ExpiresAt: s.Clock.Now().Add(Validity).UnixMilli()}
	if role != Owner {
		if err := checkRole(role); err != nil {
			return Invitation{}, err
		}
		invitation.Limit = new(int64(startingLimit))
	}
	code := rand.Text()[:codeLength]
	i := s.lockInvitations()
	defer i.mu.Unlock()
	hash := sha256.Sum256([]byte(code))
	i.open[hash], i.made[hash], i.misses, i.missesInAll = invitation, true, map[string]int{}, 0
	invitation.Code = code[:4] + "-" + code[4:8] + "-" + code[8:]
	return invitation, nil
}

// lockInvitations takes the lock, and drops the invitations that have expired.
func (s *Service) lockInvitations() *invitations {
	i, now := &s.invitations, s.Clock.Now().UnixMilli()
	i.mu.Lock()
	if i.open == nil {
		i.open, i.made = map[[sha256.Size]byte]Invitation{}, map[[sha256.Size]byte]bool{}
	}
	maps.DeleteFunc(i.open, func(_ [sha256.Size]byte, each Invitation) bool { return each.ExpiresAt <= now })
	return i
}

// Invited lists the invitations that stand, without their codes.
func (s *Service) Invited() []Invitation {
	i := s.lockInvitations()
	defer i.mu.Unlock()
	return slices.AppendSeq([]Invitation{}, maps.Values(i.open))
}

// LimitInvitation sets the spend limit that the invited person starts with.
func (s *Service) LimitInvitation(id string, limit spend.Limit) error {
	i := s.lockInvitations()
	defer i.mu.Unlock()
	for hash, each := range i.open {
		if each.ID == id {
			if each.Limit = nil; limit.Valid {
				each.Limit = &limit.Int64
			}
			i.open[hash] = each
			s.Events.Publish(Changed{})
			return nil
		}
	}
	return fault.New(fault.NotFound, "That invitation has been used, or has ended.").Fix("Set the limit beside the person's name.")
}

// Revoke ends an invitation, or all of them when id is "".
func (s *Service) Revoke(id string) {
	i := s.lockInvitations()
	defer i.mu.Unlock()
	maps.DeleteFunc(i.open, func(_ [sha256.Size]byte, each Invitation) bool { return id == "" || each.ID == id })
	s.Events.Publish(Changed{})
}

// CheckText refuses a text that holds an invitation's code, however it is spaced. It implements session.Access.
func (s *Service) CheckText(text string) error {
	i := s.lockInvitations()
	made := maps.Clone(i.made)
	i.mu.Unlock()
	if len(made) == 0 {
		return nil
	}
	words := codeWord.FindAllString(text, -1)
	for first := range words {
		code := ""
		for next := first; next < len(words) && len(code) < codeLength; next++ {
			code += words[next]
		}
		if len(code) == codeLength && made[sha256.Sum256([]byte(asTyped.Replace(strings.ToUpper(code))))] {
			return fault.New(fault.Invalid, "That holds an invitation code, so it was not passed on.").
				Fix("A code is sent to the bot by the person whom it invites, from an account that is not linked yet.")
		}
	}
	return nil
}

// LooksLikeCode reports whether a text is nothing but a code as it is shown. One that is mistyped or old is not known otherwise.
func LooksLikeCode(text string) bool { return shownShape.MatchString(text) }

// Redeem spends a code, as a person typed it. link stores their account in the transaction that adds them.
// A code that is wrong, spent, expired or tried too often gives one and the same refusal.
func (s *Service) Redeem(typed, sender, name string, link func(*sql.Tx, Person) error) (Person, error) {
	refusal := fault.New(fault.Refused, "That code lets nobody in.").Fix("Make a new one in Menu → People and Telegram.")
	code := asTyped.Replace(strings.ToUpper(strings.TrimSpace(typed)))
	i := s.lockInvitations()
	defer i.mu.Unlock()
	if !codeShape.MatchString(code) || len(i.open) == 0 || i.misses[sender] >= maxMissesEach {
		return Person{}, refusal
	}
	hash := sha256.Sum256([]byte(code))
	invitation, found := i.open[hash]
	if !found {
		i.misses[sender]++
		if i.missesInAll++; i.missesInAll >= maxMissesInAll {
			clear(i.open)
			s.Events.Publish(Changed{})
		}
		return Person{}, refusal
	}
	person := Person{ID: agent.Owner, Name: "Owner", Role: Owner}
	err := s.DB.Write(func(tx *sql.Tx) error {
		if invitation.Role != Owner {
			person = Person{ID: idPrefix + strings.ToLower(rand.Text()[:10]), Name: safetext.Line(name, maxName), Role: invitation.Role}
			if person.Name == "" {
				person.Name = "Someone"
			}
			_, err := tx.Exec(`INSERT INTO people (id, name, role, created_at) VALUES (?, ?, ?, ?)`, person.ID, person.Name, person.Role, s.Clock.Now().UnixMilli())
			if err == nil && invitation.Limit != nil {
				err = spend.LimitPerson(tx, person.ID, spend.Limit{NullInt64: sql.NullInt64{Int64: *invitation.Limit, Valid: true}})
			}
			if err != nil {
				return err
			}
		}
		return link(tx, person)
	})
	if err != nil {
		return Person{}, err
	}
	delete(i.open, hash)
	s.Events.Publish(Changed{Redeemed: invitation.ID})
	return person, nil
}
