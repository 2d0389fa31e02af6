/* Documents made from the commands' option tables, printed to standard output. */
#pragma once

void sf_print_man_page(void);
void sf_print_markdown(void);

void sf_print_bash_completion(void);
void sf_print_zsh_completion(void);
