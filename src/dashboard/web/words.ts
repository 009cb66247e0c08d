const WORDS = {
  runs: ['Runs', '运行'],
  usage: ['Usage', '用量'],
  project: ['Project', '项目'],
  search: ['Search', '搜索'],
  status: ['Status', '状态'],
  mode: ['Mode', '模式'],
  agent: ['Agent', '智能体'],
  model: ['Model', '模型'],
  day: ['Day', '日期'],
  more: ['Show more', '显示更多'],
  back: ['← Runs', '← 运行列表'],
  theme: ['Light or dark', '切换明暗'],
  live: ['Live', '实时'],
  offline: ['Reconnecting…', '正在重连…'],
  offlineHelp: [
    'The dashboard does not answer. If you restarted it, open the new address that it printed.',
    '仪表盘没有响应。如果你重启了它，请打开它新打印的地址。',
  ],
  emptyTitle: ['No runs yet', '还没有运行记录'],
  emptyHelp: [
    'In Claude Code, type /teammate and a goal. Or, in this project’s folder:',
    '在 Claude Code 中输入 /teammate 和目标，或在本项目目录下运行：',
  ],
  noMatch: ['Nothing matches.', '没有匹配项。'],

  running: ['Running', '运行中'],
  needs_lead: ['Needs you', '等你处理'],
  interrupted: ['Interrupted', '已中断'],
  accepted: ['Accepted', '已接受'],
  finished: ['Finished', '已完成'],
  cancelled: ['Cancelled', '已取消'],
  failed: ['Failed', '失败'],
  undone: ['Undone', '已撤销'],
  passed: ['Passed', '已通过'],
  dropped: ['Dropped', '已移除'],

  direct: ['Direct call', '直接调用'],
  serial: ['Serial', '串行'],
  parallel: ['Parallel', '并行'],
  arena: ['Arena', '辩论'],
  max: ['Max', 'Max'],

  PLAN: ['Plan', '计划'],
  EXECUTE: ['Execute', '执行'],
  REVIEW: ['Review', '审核'],
  BLOCKED: ['Blocked', '受阻'],
  PLAN_CHANGE: ['Plan change', '计划变更'],
  lead: ['Lead', '负责人'],
  worker: ['Worker', '执行者'],
  reviewer: ['Reviewer', '审核者'],
  system: ['System', '系统'],
  _planner: ['Planner', '规划者'],
  _coordinator: ['Coordinator', '协调人'],
  next: ['Next', '下一步'],

  work: ['Work', '工作'],
  repair: ['Repair', '补交'],
  verify: ['Verify', '检查'],
  review: ['Review', '审核'],
  snapshot: ['Snapshot', '快照'],
  merge: ['Merge', '合并'],
  withdraw: ['Take out a dropped task', '撤出已放弃的任务'],
  verify_all: ['Combined verify', '整体检查'],
  land: ['Landing', '落地'],

  answer: ['Answer', '回答'],
  approve: ['Approve', '批准'],
  revise: ['Ask for a revision', '要求修改'],
  resume: ['Resume', '继续'],
  cancel: ['Cancel run', '取消运行'],
  undo: ['Undo', '撤销'],
  waive: ['Accept anyway', '仍然接受'],
  approvePlan: ['Approve the planner’s plan', '采用规划者的计划'],
  planFromLead: [
    'The lead’s own plan is awaited. Send it from Claude Code, or with: ccg-mcp act RUN plan --plan FILE',
    '正在等待负责人的计划。请在 Claude Code 中提交，或运行：ccg-mcp act RUN plan --plan FILE',
  ],
  answerHelp: ['The worker goes on in the same session.', '执行者会在同一会话中继续。'],
  approveHelp: [
    'The work is accepted. What was done in worktrees lands in your tree, unstaged.',
    '接受这些成果。在 worktree 中完成的改动会以未暂存状态写入你的目录。',
  ],
  reviseHelp: ['Say what must change. It goes to the same session.', '说明需要改什么，内容会发到同一会话。'],
  resumeHelp: ['The run goes on, and may spend more.', '运行将继续，可能产生更多费用。'],
  cancelHelp: ['The agents are stopped. Their work so far is kept.', '停止所有智能体，已完成的工作会保留。'],
  undoHelp: [
    'This run’s changes are taken out of your tree. They stay recoverable.',
    '从你的目录中撤回本次运行的改动，之后仍可找回。',
  ],
  waiveHelp: [
    'The task counts as passed, in spite of its scope, verify and review.',
    '不论检查结果如何，都将该任务视为通过。',
  ],
  approvePlanHelp: [
    'Its tasks start, and their verify commands run as you.',
    '其中的任务将开始执行，verify 命令会以你的身份运行。',
  ],
  close: ['Close', '关闭'],
  stale: [
    'The run has moved on since you opened this, so nothing was done. Close this, look again, and then decide.',
    '在你打开此窗口后，运行状态已发生变化，因此未执行任何操作。请关闭窗口，重新查看后再决定。',
  ],

  board: ['Board', '看板'],
  graph: ['Dependencies', '依赖关系'],
  timeline: ['Timeline', '时间线'],
  task: ['Task', '任务'],
  wholeRun: ['Whole run', '整体'],
  handoffs: ['Hand-offs', '交接'],
  completed: ['Completed', '已完成'],
  pending: ['Pending', '待办'],
  decisions: ['Decisions', '决定'],
  question: ['Question', '问题'],
  result: ['Result', '结果'],
  changes: ['Changes', '改动'],
  allChanges: ['All merged changes', '已合并的全部改动'],
  noChanges: ['Nothing was changed.', '没有任何改动。'],
  leftOut: ['Not shown', '未显示'],
  keptAt: ['Kept at', '保存在'],
  exitCode: ['exit code', '退出码'],
  history: ['Messages', '消息记录'],
  from: ['From', '来源'],
  last: ['Last', '最近'],

  round: ['Round', '轮次'],
  report: ['Report', '报告'],
  consensus: ['Consensus', '已达成共识'],
  noConsensus: ['No consensus', '未达成共识'],
  minority: ['Minority opinions', '少数意见'],
  objections: ['Open objections', '未解决的异议'],
  concerns: ['Concerns', '顾虑'],
  agrees: ['Agrees', '同意'],
  differs: ['Differs', '有异议'],
  silent: ['No answer', '未作答'],
  plans: ['The two plans', '两份计划'],
  only: ['only here', '仅此方有'],
  differsIn: ['differs in', '差异'],
  disagreements: ['Still disagrees', '仍有分歧'],

  calls: ['Calls', '调用'],
  turns: ['Turns', '轮数'],
  tokens: ['Tokens', 'Token'],
  cost: ['Cost', '费用'],
  unknown: ['unknown', '未知'],
  unpriced: [
    'A cost is unknown (?) where config.toml has no price for the agent.',
    'config.toml 中未配置价格的智能体，其费用显示为未知（?）。',
  ],
} satisfies Record<string, [english: string, chinese: string]>;

export type Word = keyof typeof WORDS;
export type Language = 'en' | 'zh';

export const language: Language = (localStorage.getItem('language') ?? navigator.language).startsWith('zh')
  ? 'zh'
  : 'en';

/** A mode that has no words yet goes by its name. */
export const t = (word: Word): string => WORDS[word]?.[language === 'zh' ? 1 : 0] ?? word;

/** Our own tasks have names in each language. The lead's stay as written. */
export const taskName = (id: string): string => (id === '_planner' || id === '_coordinator' ? t(id) : id);
