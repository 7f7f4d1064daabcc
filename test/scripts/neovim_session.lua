-- What a person would do in Main.ir of lsp_sources.py. Each step waits for what the editor should show.

local function type_keys(keys)
  vim.api.nvim_feedkeys(vim.api.nvim_replace_termcodes(keys, true, false, true), "tx", false)
end

local function expect(what, holds)
  assert(vim.wait(60000, holds, 10), "never saw " .. what)
end

local function codes()
  return table.concat(vim.tbl_map(function(each) return each.code end, vim.diagnostic.get(0)), " ")
end

local function shows(text)
  return function()
    for _, window in ipairs(vim.api.nvim_list_wins()) do
      local lines = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false)
      if table.concat(lines, "\n"):find(text, 1, true) then return true end
    end
  end
end

local function has_marks(kind)
  return function()
    for name, namespace in pairs(vim.api.nvim_get_namespaces()) do
      if name:find(kind) and #vim.api.nvim_buf_get_extmarks(0, namespace, 0, -1, {}) > 0 then return true end
    end
  end
end

local function session()
  vim.cmd("edit Main.ir")
  type_keys("Gofn f(): u32 = /* é😀 */ true<Esc>")
  expect("a type error", function() return codes():find("type") end)
  local errors = vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
  assert(vim.api.nvim_get_current_line():sub(errors[1].col + 1) == "true", "the error is misplaced")
  type_keys("ciw1<Esc>")
  expect("the error go", function() return not codes():find("type") end)

  type_keys("gg/if heap<CR>wK")
  expect("a hover", shows("freed at line 10"))
  type_keys("gg/copy<CR><C-]>")
  expect("the definition", function() return vim.api.nvim_get_current_line():find("^fn copy") end)
  if vim.fn.has("nvim-0.11") == 1 then
    expect("inlay hints", function() return #vim.lsp.inlay_hint.get({ bufnr = 0 }) == 2 end)
    expect("highlighting", function() vim.cmd("redraw!") return has_marks("semantic_tokens")() end)
  end

  type_keys("Gofn twice(x: u32): u32 = x + x<Esc>:write<CR>")
  expect("a failed proof", function() return codes() == "overflow" end)
  type_keys("gg/copy<CR>grr")
  expect("two references", function() return #vim.fn.getqflist() == 2 end)
end

local passed, failure = pcall(session)
io.stderr:write(passed and "" or failure .. "\n")
vim.cmd(passed and "qall!" or "cquit!")
