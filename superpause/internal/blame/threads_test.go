package blame

import "testing"

func TestOwnGoroutinesAreKeptUnlessIdle(t *testing.T) {
	const tick = "main.main ~/internal/engine.(*Engine).execute main.Step "
	for stack, want := range map[string]struct{ kept, beside bool }{
		tick + "sync.(*Mutex).Lock runtime.gopark":                                  {true, false},
		tick + "main.solve":                                                         {true, false},
		"main.loader main.decode":                                                   {true, true},
		"main.loader time.Sleep runtime.gopark":                                     {true, true},
		"main.loader os.(*File).Read syscall.Syscall":                               {true, true},
		"main.loader os.(*File).Read internal/poll.runtime_pollWait runtime.gopark": {true, true},
		"main.loader runtime.chanrecv runtime.gopark":                               {},
		"main.loader sync.(*Cond).Wait runtime.gopark":                              {},
		"main.loader sync.(*Mutex).Lock runtime.gopark":                             {},
	} {
		p := GameOnly(stacks("wallclock", map[string]int64{stack: 1}))
		if kept := len(p.Sample) > 0; kept != want.kept || kept && Beside(p.Sample[0]) != want.beside {
			t.Errorf("%s: want %+v, got %v", stack, want, p)
		}
	}
}

func TestASleeperBesideTheTickIsNotInTheDifference(t *testing.T) {
	slow := GameOnly(stacks("wallclock", map[string]int64{"main.loader time.Sleep runtime.gopark": 9}))
	diff, err := Diff(Side{Profile: slow, Iterations: 1}, Side{Profile: stacks("wallclock", nil), Iterations: 1})
	if err != nil || len(diff.Sample) > 0 {
		t.Errorf("got %v, %v", diff, err)
	}
}

func TestLocksAreKnown(t *testing.T) {
	for function, want := range map[string]bool{
		"sync.(*RWMutex).RLock": true, "internal/sync.(*Mutex).lockSlow": true, "sync.(*Cond).Wait": false,
		"pthread_mutex_lock": true, "___pthread_mutex_lock": true, "__GI___lll_lock_wait": true, "__lll_lock_wait_private": true,
		"pthread_rwlock_wrlock": true, "mtx_lock": true, "pthread_cond_wait": false, "pthread_join": false,
		"std::mutex::lock": true, "std::__1::shared_timed_mutex::lock": true, "std::condition_variable::wait": false,
		"std::sys::sync::mutex::futex::Mutex::lock_contended": true, "<std::sys::sync::rwlock::futex::RwLock>::read_contended": true,
		"std::sys::unix::locks::futex_mutex::Mutex::lock_contended": true, "parking_lot::raw_mutex::RawMutex::lock_slow": true,
		"std::sys::sync::condvar::futex::Condvar::wait": false, "game::mutex::count": false,
	} {
		if got := OnLock(stacks("wallclock", map[string]int64{"step " + function: 1}).Sample[0]); got != want {
			t.Errorf("%s: got %t", function, got)
		}
	}
}
