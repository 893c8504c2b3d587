//! The properties that LLVM 22 gives each intrinsic. A name also stands for the longer names that start with it and a
//! dot, unless one of those is listed.

use super::{IntrinsicInfo, LaneResult, MemoryEffects, ModRef};

const fn touching(memory: MemoryEffects) -> IntrinsicInfo {
    IntrinsicInfo {
        memory,
        convergent: false,
        speculatable: false,
        may_not_return: false,
        result: LaneResult::OfOperands,
    }
}

const NO_MEMORY: IntrinsicInfo = touching(MemoryEffects::NONE);
const PURE: IntrinsicInfo = NO_MEMORY.speculatable();
const ANY: IntrinsicInfo = touching(MemoryEffects::ANY);
const READS: IntrinsicInfo = touching(MemoryEffects::everywhere(ModRef::READ));
const WRITES: IntrinsicInfo = touching(MemoryEffects::everywhere(ModRef::WRITE));
const ARGUMENTS: IntrinsicInfo = touching(MemoryEffects::only(ModRef::BOTH, ModRef::NONE));
const READS_ARGUMENTS: IntrinsicInfo = touching(MemoryEffects::only(ModRef::READ, ModRef::NONE));
const WRITES_ARGUMENTS: IntrinsicInfo = touching(MemoryEffects::only(ModRef::WRITE, ModRef::NONE));
const HIDDEN: IntrinsicInfo = touching(MemoryEffects::only(ModRef::NONE, ModRef::BOTH));
const READS_HIDDEN: IntrinsicInfo = touching(MemoryEffects::only(ModRef::NONE, ModRef::READ));
const WRITES_HIDDEN: IntrinsicInfo = touching(MemoryEffects::only(ModRef::NONE, ModRef::WRITE));
const ARGUMENTS_AND_HIDDEN: IntrinsicInfo = touching(MemoryEffects::only(ModRef::BOTH, ModRef::BOTH));

impl IntrinsicInfo {
    const fn convergent(self) -> Self {
        Self { convergent: true, ..self }
    }

    const fn speculatable(self) -> Self {
        Self { speculatable: true, ..self }
    }

    const fn may_not_return(self) -> Self {
        Self { may_not_return: true, ..self }
    }

    const fn per_lane(self) -> Self {
        Self { result: LaneResult::PerLane, ..self }
    }

    const fn per_wave(self) -> Self {
        Self { result: LaneResult::PerWave, ..self }
    }
}

#[rustfmt::skip]
pub const GENERIC: &[(IntrinsicInfo, &str)] = &[
    (PURE, "abs acos arithmetic.fence asin atan atan2 bitreverse bswap canonicalize ceil clmul copysign cos cosh ctlz
        ctpop cttz dbg exp exp10 exp2 fabs floor fma fmuladd fptosi.sat fptoui.sat fptrunc.round frexp fshl fshr
        is.fpclass ldexp llrint llround log log10 log2 lrint lround maximum maximumnum maxnum minimum minimumnum minnum
        modf nearbyint objectsize pow powi ptrmask rint round roundeven sadd.sat sadd.with.overflow scmp sin sincos
        sincospi sinh smax smin smul.fix smul.with.overflow sqrt sshl.sat ssub.sat ssub.with.overflow
        strip.invariant.group tan tanh threadlocal.address trunc uadd.sat uadd.with.overflow ucmp umax umin umul.fix
        umul.with.overflow ushl.sat usub.sat usub.with.overflow vector.extract vector.insert vector.reduce
        vector.reverse vscale"),
    (NO_MEMORY, "addressofreturnaddress convert.from.fp16 convert.to.fp16 donothing expect frameaddress returnaddress
        sdiv.fix sponentry ssa.copy stepvector udiv.fix"),
    (NO_MEMORY.convergent(), "experimental.convergence is.constant"),
    (ANY, "readcyclecounter readsteadycounter stackaddress stackrestore stacksave va_copy va_end va_start"),
    (ANY.may_not_return(), "debugtrap read_volatile_register write_register"),
    (READS, "masked.expandload masked.gather read_register"),
    (WRITES, "masked.scatter"),
    (ARGUMENTS, "invariant.end invariant.start lifetime.end lifetime.start memcpy memmove"),
    (READS_ARGUMENTS, "masked.load"),
    (WRITES_ARGUMENTS, "masked.compressstore masked.store memset"),
    (ARGUMENTS_AND_HIDDEN, "prefetch"),
    (HIDDEN, "allow annotation experimental.constrained experimental.noalias.scope.decl fake.use get.fpenv get.fpmode
        get.rounding pseudoprobe ptr.annotation reset.fpenv reset.fpmode set.fpenv set.fpmode set.rounding sideeffect
        var.annotation"),
    (HIDDEN.speculatable(), "launder.invariant.group"),
    (WRITES_HIDDEN, "assume"),
    (WRITES_HIDDEN.may_not_return(), "trap"),
];

#[rustfmt::skip]
pub const AMDGCN: &[(IntrinsicInfo, &str)] = &[
    (PURE, "add addrspacecast.nonnull alignbyte ashr.pk bitop3 class cluster.id cos cubeid cubema cubesc cubetc
        cvt.f16.bf8 cvt.off cvt.pk cvt.pknorm cvt.pkrtz cvt.scalef32 cvt.sr dispatch.id dispatch.ptr div dot4 exp2
        fdiv.fast fdot2 fdot2c fma.legacy fmad.ftz fmed3 fmul.legacy fract frexp groupstaticsize implicit.buffer.ptr
        implicitarg.ptr interp.inreg interp.p10.rtz interp.p2.rtz is.private is.shared kernarg.segment.ptr ldexp
        lds.kernel.id lerp log make.buffer.rsrc mqsad msad mul.i24 mul.u24 mulhi perm pk.add qsad queue.ptr rcp
        reloc.constant rsq sad sat.pk4 sbfe sdot2 sdot4 sdot8 sffbh sin softwqm sqrt sudot4 sudot8 tanh trig.preop ubfe
        udot2 udot4 udot8 wave.id wavefrontsize wqm"),
    (PURE.per_lane(), "interp.mov interp.p1 interp.p2 lds.param.load workitem.id"),
    (PURE.per_wave(), "cluster.workgroup.id cluster.workgroup.max.id s.getpc workgroup.id"),
    (PURE.per_wave().may_not_return(), "cluster.workgroup.flat.id cluster.workgroup.max.flat.id"),
    (PURE.convergent(), "strict.wqm strict.wwm wwm"),
    (NO_MEMORY, "cvt.f16.fp8 cvt.f32 image.getresinfo prng s.buffer.load"),
    (NO_MEMORY.per_lane(), "dead mbcnt ps.live"),
    (NO_MEMORY.per_wave(), "if.break"),
    (NO_MEMORY.convergent(), "cvt.scale ds.bpermute ds.permute image.getlod permlane64 s.bitreplicate s.quadmask s.wqm
        set.inactive wave.reduce wave.shuffle wqm.vote"),
    (NO_MEMORY.convergent().per_lane(), "ds.swizzle inverse.ballot mfma mov.dpp mov.dpp8 permlane permlane16 permlane32
        permlanex16 smfmac swmmac update.dpp wmma writelane"),
    (NO_MEMORY.convergent().per_wave(), "ballot fcmp icmp readfirstlane readlane"),
    (ANY, "buffer.wbinvl1 ds.add.gs.reg.rtn ds.bvh.stack ds.sub.gs.reg.rtn end.cf global.load.lds pops.exiting.wave.id
        raw.atomic.buffer.load raw.buffer.load.lds s.dcache s.decperflevel s.get.waveid.in.workgroup s.incperflevel
        s.monitor.sleep s.nop s.sendmsg s.sethalt s.setprio s.setreg s.sleep s.ttracedata s.wait s.waitcnt
        struct.atomic.buffer.load struct.buffer.load.lds"),
    (ANY.per_lane(), "ds.ordered else if image.atomic loop raw.buffer.atomic struct.buffer.atomic"),
    (ANY.per_wave(), "s.getreg s.memrealtime s.memtime"),
    (ANY.may_not_return(), "kill s.sendmsghalt"),
    (ANY.convergent(), "iglp.opt init.exec s.barrier s.cluster.barrier s.get.barrier.state s.get.named.barrier.state
        s.wakeup.barrier sched.barrier sched.group.barrier wave.barrier"),
    (ANY.convergent().may_not_return(), "cs.chain endpgm unreachable"),
    (ANY.convergent().may_not_return().per_lane(), "call.whole.wave init.whole.wave"),
    (READS, "image.bvh image.bvh8 image.gather4 image.load image.msaa.load image.sample raw.buffer.load
        raw.tbuffer.load struct.buffer.load struct.tbuffer.load"),
    (READS.convergent().may_not_return(), "cooperative.atomic.load"),
    (READS.speculatable().per_lane(), "lds.direct.load"),
    (WRITES, "image.store raw.buffer.store raw.tbuffer.store struct.buffer.store struct.tbuffer.store"),
    (WRITES.convergent().may_not_return(), "cooperative.atomic.store"),
    (ARGUMENTS, "load.to.lds raw.ptr.atomic.buffer.load raw.ptr.buffer.load.lds struct.ptr.atomic.buffer.load
        struct.ptr.buffer.load.lds"),
    (ARGUMENTS.per_lane(), "flat.atomic global.atomic raw.ptr.buffer.atomic struct.ptr.buffer.atomic"),
    (ARGUMENTS.convergent(), "ds.append ds.atomic.barrier.arrive.rtn ds.consume"),
    (READS_ARGUMENTS, "raw.ptr.buffer.load raw.ptr.tbuffer.load struct.ptr.buffer.load struct.ptr.tbuffer.load"),
    (READS_ARGUMENTS.convergent(), "cluster.load flat.load.monitor global.load.monitor"),
    (READS_ARGUMENTS.convergent().per_lane(), "ds.load ds.read global.load.tr global.load.tr4 global.load.tr6"),
    (WRITES_ARGUMENTS, "raw.ptr.buffer.store raw.ptr.tbuffer.store struct.ptr.buffer.store struct.ptr.tbuffer.store"),
    (ARGUMENTS_AND_HIDDEN, "cluster.load.async.to.lds flat.prefetch global.load.async.to.lds global.prefetch
        global.store.async.from.lds s.buffer.prefetch.data s.prefetch.data"),
    (ARGUMENTS_AND_HIDDEN.convergent(), "ds.atomic.async.barrier.arrive tensor"),
    (HIDDEN, "s.wait.asynccnt s.wait.tensorcnt"),
    (HIDDEN.convergent(), "ds.gws.barrier ds.gws.sema"),
    (READS_HIDDEN.per_lane(), "live.mask"),
    (WRITES_HIDDEN, "exp"),
    (WRITES_HIDDEN.convergent(), "ds.gws.init"),
    (WRITES_HIDDEN.may_not_return(), "wqm.demote"),
];
